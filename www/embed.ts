// The entry of embed.js. A page may well load it twice, once for each snippet pasted into it.
import { ModelMend } from "./element";

if (!customElements.get("model-mend")) customElements.define("model-mend", ModelMend);
