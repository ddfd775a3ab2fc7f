import "./requests.js";
import "./controls.js";
import "./shortcuts.js";
