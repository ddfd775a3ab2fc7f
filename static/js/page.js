import "./requests.js";
import "./posting.js";
import "./controls.js";
import "./shortcuts.js";
import "./scrolling.js";
