import { useState } from "preact/hooks";
import { useMe, type Right } from "../api/identity";
import { useChange } from "../state/change";
import { sentence } from "../text/format";
import type { Tone } from "../text/tones";
import { Dialog } from "./dialog";
import { Callout } from "./page";
import { Prose } from "./text";

export interface Field<Name> {
  name: Name;
  label: string;
  kind?: "line" | "text" | "number" | "checkbox";
  optional?: boolean;
  initially?: string;
}

interface Props<Name extends string> {
  /** The text of the button that opens the dialog, and of the one that confirms. */
  label: string;
  /** The action is offered to whoever has any of these permissions. */
  needs: Right[];
  title: string;
  explanation?: string;
  /** The tone of the button that confirms, and with `isMain`, of the one that opens the dialog. */
  tone?: Tone;
  isMain?: boolean;
  fields?: Field<Name>[];
  send: (requestId: string, values: Record<Name, string>) => Promise<unknown>;
}

/** A button that makes a change, once the user has confirmed it and filled in its fields. */
export function Action<Name extends string>(props: Props<Name>) {
  // What the user confirms is what the page showed when they began, whatever has happened since.
  const [opened, setOpened] = useState<Props<Name>>();
  const rights = useMe()?.rights;
  return (
    <>
      {props.needs.some((right) => rights?.[right]) && (
        <button
          class={props.isMain ? `primary ${props.tone ?? "busy"}` : ""}
          onClick={() => setOpened(props)}
        >
          {props.label}
        </button>
      )}
      {opened && (
        <Dialog title={opened.title} onClose={() => setOpened(undefined)}>
          {(close) => <ActionForm {...opened} close={close} />}
        </Dialog>
      )}
    </>
  );
}

function ActionForm<Name extends string>(props: Props<Name> & { close: () => void }) {
  const { label, explanation, tone = "busy", fields = [], send, close } = props;
  const change = useChange();

  const submit = async (form: HTMLFormElement) => {
    const values = Object.fromEntries(new FormData(form)) as Record<Name, string>;
    if (await change.make(values, (requestId) => send(requestId, values))) close();
  };
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
    >
      {explanation && <p class="soft">{explanation}</p>}
      {fields.map((field) => (
        <Input key={field.name} {...field} />
      ))}
      <Refusal reason={change.refusal} />
      <div class="cluster">
        <button type="button" class="far" onClick={close}>
          Back
        </button>
        <button class={`primary ${tone}`} disabled={change.busy}>
          {label}
        </button>
      </div>
    </form>
  );
}

function Input({ name, label, kind = "line", optional, initially }: Field<string>) {
  if (kind === "checkbox") {
    return (
      <label class="cluster">
        <input type="checkbox" name={name} /> {label}
      </label>
    );
  }
  const shared = { name, required: !optional, defaultValue: initially, autocomplete: "off" };
  return (
    <label class="field">
      <span>
        {label} {optional && <span class="soft">(optional)</span>}
      </span>
      {kind === "text" ? (
        <textarea rows={3} {...shared} />
      ) : (
        <input
          inputMode={kind === "number" ? "numeric" : "text"}
          pattern={kind === "number" ? "-?[0-9]{1,9}" : undefined}
          {...shared}
        />
      )}
    </label>
  );
}

export function Refusal({ reason }: { reason: string | undefined }) {
  return reason ? (
    <Callout tone="bad">
      <Prose text={sentence(reason)} />
    </Callout>
  ) : null;
}
