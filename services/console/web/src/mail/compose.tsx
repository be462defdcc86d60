import { Delivery_Status as Status, type Delivery } from "@schemas/operations_api";
import { api } from "../api/client";
import { Action, type Field } from "../parts/action";

/** The API takes a dead letter for no error, but whoever has just written one must hear of it. */
export async function delivered(sending: Promise<{ delivery?: Delivery }>): Promise<void> {
  const { delivery } = await sending;
  if (delivery?.status === Status.DEAD) throw new Error(`it is a dead letter: ${delivery.reason}`);
}

/** Writes as `operator`, who may mail anyone. */
export function Compose({ to, thread }: { to?: string; thread?: string }) {
  const fields: Field<"to" | "text" | "request">[] = [
    { name: "to", label: "To an agent, or RUN/ROLE", initially: to },
    { name: "text", label: "Text", kind: "text" },
    { name: "request", label: "It requires a reply", kind: "checkbox" },
  ];
  return (
    <Action
      label="Send mail"
      needs={["operates", "approves"]}
      title="Mail from the operator"
      fields={fields}
      send={(requestId, { to, text, request }) =>
        delivered(
          api.mailboxes.send({
            requestId,
            text,
            thread,
            for: { case: "to", value: to },
            replyRequired: !!request,
          }),
        )
      }
    />
  );
}
