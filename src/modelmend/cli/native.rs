//! The native shell of the command: threads for the pieces, and standard input and output for the language server.

use super::arguments::Verb;
use super::batch::{Batch, parse};
use super::{Outcome, lsp, system};
use std::io::{stdin, stdout};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

/// Some systems give a thread too little stack for text nested up to the limit.
const STACK_BYTES: usize = 64 << 20;

pub fn run() -> ExitCode {
    share_one_heap();
    let started = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        let verb = parse(std::env::args_os())?;
        Ok(match verb {
            Verb::Lsp { .. } => serve(),
            _ => run_pieces(Batch::new(&verb)?, &verb),
        })
    });
    if let Err(error) = &started {
        system::warn(&format!("modelmend: could not start, perhaps for lack of memory: {error}\n"));
    }
    ExitCode::from(match started.ok().and_then(|thread| thread.join().ok()) {
        Some(Ok(status) | Err(status)) => status,
        None => Outcome::NotFinished.exit_status(),
    })
}

/// glibc reserves 128 MB of addresses for each thread's own heap. Where `ulimit -v` forbids that, it maps a page for
/// every allocation, which is a hundred times slower and soon runs out.
fn share_one_heap() {
    // SAFETY: this only sets a parameter of the allocator, and no other thread has started.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

fn run_pieces(batch: Batch, verb: &Verb) -> u8 {
    let pieces = batch.pieces.clone();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = batch.jobs.unwrap_or(cores).min(pieces.len());
    let batch = Mutex::new(batch);
    let next = AtomicUsize::new(0);
    let take_pieces = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(piece) = pieces.get(index) else { return };
            let done = catch_unwind(AssertUnwindSafe(|| piece.run(verb))).unwrap_or_else(|_| piece.crashed(verb));
            batch.lock().unwrap_or_else(PoisonError::into_inner).take(index, done);
        }
    };
    thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        (1..threads).for_each(|_| _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_pieces));
        take_pieces();
    });
    batch.into_inner().unwrap_or_else(PoisonError::into_inner).finish(verb)
}

fn serve() -> u8 {
    let (sender, messages) = mpsc::channel();
    thread::spawn(move || {
        while let Ok(Some(message)) = lsp_server::Message::read(&mut stdin().lock())
            && sender.send(message).is_ok()
        {}
    });
    let mut server = lsp::Server::default();
    loop {
        let next = if server.is_busy() { messages.try_recv() } else { messages.recv().map_err(Into::into) };
        match next {
            Ok(message) => server.receive(message),
            Err(mpsc::TryRecvError::Empty) => server.work(),
            Err(mpsc::TryRecvError::Disconnected) => return 1,
        }
        if server.take_outbox().into_iter().any(|message| message.write(&mut stdout().lock()).is_err()) {
            return 1;
        }
        if let Some(status) = server.exit {
            return status;
        }
    }
}
