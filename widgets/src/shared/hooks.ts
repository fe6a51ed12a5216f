import { useEffect, useRef, useState } from "preact/hooks";

/** Runs a command for a form, which stays as it was typed if the command fails. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  const latest = useRef(Promise.resolve());
  async function attempt(action: () => Promise<unknown>): Promise<void> {
    setBusy(true);
    setError(null);
    try {
      await action();
    } catch (failure) {
      setError((failure as Error).message);
    } finally {
      setBusy(false);
    }
  }
  /** For a button, whose second click must not do it twice. */
  const run = (action: () => Promise<unknown>) => (busy ? Promise.resolve() : attempt(action));
  /** For controls that save as they change, of which none may be dropped or overtaken. */
  const runInTurn = (action: () => Promise<unknown>) => {
    latest.current = latest.current.then(() => attempt(action));
  };
  const submit = (action: () => Promise<unknown>) => (event: Event) => {
    event.preventDefault();
    run(action);
  };
  return { busy, error, run, runInTurn, submit };
}

export const hasDraft = (name: string) => sessionStorage.getItem(`felix-draft-${name}`) !== null;

/** A form's values, which outlive a closed dialog or a reload until they are discarded. */
export function useDraft<Draft extends object>(name: string, initial: Draft) {
  const storedAs = `felix-draft-${name}`;
  const [draft, setDraft] = useState<Draft>(() => ({
    ...initial,
    ...JSON.parse(sessionStorage.getItem(storedAs) ?? "{}"),
  }));
  const change = (values: Partial<Draft>) =>
    setDraft((current) => {
      const next = { ...current, ...values };
      sessionStorage.setItem(storedAs, JSON.stringify(next));
      return next;
    });
  const discard = () => {
    sessionStorage.removeItem(storedAs);
    setDraft(initial);
  };
  return { draft, change, discard };
}

/** Follows a value, changing at most once in each interval, and always ending on the latest. */
export function useThrottled<Value>(value: Value, milliseconds: number): Value {
  const [shown, setShown] = useState(value);
  const changedAt = useRef(Date.now());
  useEffect(() => {
    if (value === shown) return;
    const timer = setTimeout(
      () => {
        changedAt.current = Date.now();
        setShown(value);
      },
      changedAt.current + milliseconds - Date.now(),
    );
    return () => clearTimeout(timer);
  }, [value, shown]);
  return shown;
}
