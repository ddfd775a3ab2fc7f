import "./requests.js";
import "./controls.js";
