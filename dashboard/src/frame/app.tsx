import type { Session } from "../api/session";
import { Spinner } from "../parts/status";
import { Console } from "./console";

/** The console, or why there is none. */
export function App({ session }: { session: Session | null }) {
  const howToLogIn = "Run this where the controller is, and open the address that it prints.";
  if (!session) {
    return <Gate title="Log in to see your model" text={howToLogIn} command="drover dashboard" />;
  }
  if (session.contact === "refused") {
    const text = `It has expired or was revoked, or its model is gone. ${howToLogIn}`;
    return <Gate title="This login is not valid" text={text} command="drover dashboard" />;
  }

  const snapshot = session.mirror.snapshot();
  if (snapshot) {
    return <Console snapshot={snapshot} call={session.call} isLive={session.contact === "live"} />;
  }
  if (session.contact === "reconnecting") {
    const text = "The page keeps trying. If the controller has stopped, this starts it again.";
    return <Gate title="The controller does not answer" text={text} command="drover bootstrap" />;
  }
  return (
    <main class="gate" aria-label="Connecting" aria-busy="true">
      <Spinner />
    </main>
  );
}

function Gate(props: { title: string; text: string; command: string }) {
  return (
    <main class="gate">
      <div class="gate-card">
        <img src="icon.svg" alt="drover" width={44} height={44} />
        <h1>{props.title}</h1>
        <p class="quiet">{props.text}</p>
        <pre class="output command">{props.command}</pre>
      </div>
    </main>
  );
}
