import { render } from "preact";
import { takeLogin } from "./api/login";
import { Session } from "./api/session";
import { App } from "./frame/app";
import { restoreTheme } from "./frame/theme";

const login = takeLogin();
const session = login && new Session(login, drawSoon);
let isDue = false;

/** However many events come, the page is drawn once a frame, and not at all while it is hidden. */
function drawSoon(): void {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    render(<App session={session} />, document.body);
  });
}

// A new login in this tab differs only after the `#`, which loads no page.
addEventListener("hashchange", () => location.reload());
restoreTheme();
drawSoon();
void session?.run();
