import { ConnectError } from "@connectrpc/connect";
import { useRef, useState } from "preact/hooks";
import { isTransient } from "../api/client";
import { refreshNow } from "../api/polling";

export interface Change {
  busy: boolean;
  /** Why the last try was refused. */
  refusal: string | undefined;
  /** Resolves to whether the change was made. `what` tells a second try from another change. */
  make: (what: unknown, send: (requestId: string) => Promise<unknown>) => Promise<boolean>;
}

export function newRequestId(): string {
  // `randomUUID` is missing on a page that came over plain HTTP from another machine.
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}

/** Sends a change. If its answer is lost, the next try has the same id, so it is made only once. */
export function useChange(): Change {
  const [state, setState] = useState<{ busy: boolean; refusal?: string }>({ busy: false });
  const unanswered = useRef(new Map<string, string>());

  const make: Change["make"] = async (what, send) => {
    const key = JSON.stringify(what);
    const requestId = unanswered.current.get(key) ?? newRequestId();
    unanswered.current.delete(key);
    setState({ busy: true });
    try {
      await send(requestId);
      setState({ busy: false });
      return true;
    } catch (thrown) {
      const error = ConnectError.from(thrown);
      if (isTransient(error)) unanswered.current.set(key, requestId);
      setState({ busy: false, refusal: error.rawMessage });
      return false;
    } finally {
      refreshNow();
    }
  };
  return { busy: state.busy, refusal: state.refusal, make };
}
