import { useState } from "preact/hooks";
import { useChange } from "../state/change";
import { sentence } from "../text/format";
import { Dialog } from "./dialog";
import { Callout } from "./page";
import { Prose } from "./text";

interface Field<Name> {
  name: Name;
  label: string;
  kind?: "line" | "text" | "checkbox";
  optional?: boolean;
  initially?: string;
}

interface Props<Name extends string> {
  /** On the button that opens it. */
  label: string;
  /** The dialog's title, and the button that confirms. */
  title: string;
  explanation?: string;
  fields?: Field<Name>[];
  send: (requestId: string, values: Record<Name, string>) => Promise<unknown>;
}

/** A button that makes a change, once the user has confirmed it and filled in its fields. */
export function Action<Name extends string>(props: Props<Name>) {
  // What the user confirms is what the page showed when they began, whatever has happened since.
  const [opened, setOpened] = useState<Props<Name>>();
  return (
    <>
      <button onClick={() => setOpened(props)}>{props.label}</button>
      {opened && (
        <Dialog title={opened.title} onClose={() => setOpened(undefined)}>
          {(close) => <ActionForm {...opened} close={close} />}
        </Dialog>
      )}
    </>
  );
}

function ActionForm<Name extends string>(props: Props<Name> & { close: () => void }) {
  const { label, explanation, fields = [], send, close } = props;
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
        <button class="primary busy" disabled={change.busy}>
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
      {label}
      {kind === "line" ? <input {...shared} /> : <textarea rows={4} {...shared} />}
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
