import { useEffect, useState } from "preact/hooks";
import { call } from "../state/connection";
import { Unanswered } from "../state/transport";

/** A command's result, fetched again when its arguments or `version` change. The old one shows meanwhile. */
export function useFetched<Result>(command: string, args: object | null, version?: unknown) {
  const [state, setState] = useState<{ value: Result | null; error: string | null }>({
    value: null,
    error: null,
  });
  useEffect(() => {
    let isCurrent = true;
    if (args)
      call<Result>(command, args).then(
        (value) => isCurrent && setState({ value, error: null }),
        (failure) =>
          isCurrent &&
          setState(({ value }) => ({
            value: failure instanceof Unanswered ? value : null,
            error: failure.message,
          })),
      );
    return () => {
      isCurrent = false;
    };
  }, [command, JSON.stringify(args), version]);
  return state;
}
