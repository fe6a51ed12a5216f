import { useState } from "preact/hooks";
import { Field, Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { Logo } from "../shared/Logo";
import { rememberKey } from "../state/key";

export function Unlock({ attempt }: { attempt: () => Promise<boolean> }) {
  const [link, setLink] = useState("");
  const { error, submit } = useAction();
  const unlock = async () => {
    rememberKey(link);
    if (!(await attempt())) throw new Error("That is not this board's key.");
  };
  return (
    <main class="centred">
      <form class="sheet" onSubmit={submit(unlock)}>
        <Logo size={40} />
        <h1>This board is locked</h1>
        <p class="lead">
          Whoever uses it can run code on this machine. Open the link that Felix printed in its terminal, or
          that an admin sent you, or paste it here. This browser will remember it.
        </p>
        <Field label="Link or key" value={link} onChange={setLink} mono />
        <Problem text={error} />
        <button type="submit" class="primary">
          Unlock
        </button>
      </form>
    </main>
  );
}
