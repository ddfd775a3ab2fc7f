// A judge's or script's settings in a condition: typing overrides one, and Reset gives it back.
import { on } from "../events.js";

const tickOf = (override) => override.querySelector("[type=checkbox]");
const boxOf = (override) => override.querySelector(":is(textarea, select):not([hidden])");

on("input", ".override.setting", (setting) => (tickOf(setting).checked = boxOf(setting).value !== setting.dataset.default));
on("change", ".own-text [type=checkbox]", (tick) => {
  const override = tick.closest(".override");
  if (!tick.checked) return;
  boxOf(override).value ||= override.dataset.shared;
  boxOf(override).focus();
});
on("click", ".override [data-reset]", (button) => {
  const override = button.closest(".override");
  const isSetting = override.matches(".setting");
  tickOf(override).checked = false;
  if (isSetting) boxOf(override).value = override.dataset.default;
  (isSetting ? boxOf : tickOf)(override).focus();
});
