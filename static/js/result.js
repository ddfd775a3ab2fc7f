// A link to a result leads to that result: on a phone it lies below the list, and Tab would first cross the list.
import { onRequest } from "./events.js";

const linked = () => document.querySelector(`[data-result="${location.pathname.match(/\/results\/(\d+)/)?.[1]}"]`);

let shown = linked();
if (shown && !location.hash) {
  shown.focus({ preventScroll: true, focusVisible: false });
  shown.scrollIntoView();
}
onRequest("finally:request", () => {
  if (linked() !== shown) (shown = linked())?.scrollIntoView();
});
