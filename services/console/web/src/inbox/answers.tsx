import type { Run } from "@schemas/api";
import { Idea_Status as Status, Question_Kind as Kind } from "@schemas/common";
import type { Idea, Question, Question_Option as Option, Rights } from "@schemas/common";
import { api } from "../api/client";
import { isEditor, useMe } from "../api/identity";
import { listIdeas } from "../ideas/ideas";
import { Action, type Field } from "../parts/action";
import { Prose } from "../parts/text";
import { useFeed } from "../state/feed";
import { sentence, shortDigest } from "../text/format";
import { ends } from "../text/tones";

const mostIdeas = 10;
const takes = "take ";

function approves({ approves, to }: Option): boolean {
  return approves || to === "accepted";
}

const judgments = [Kind.DECISION, Kind.EFFECT, Kind.OUTCOME, Kind.TASK, Kind.REVIEW];

/** What these rights lack to answer the question, if anything. */
function lack({ approves, operates, roles }: Rights, { kind, role }: Question): string {
  if (approves && (!role || roles.length === 0 || roles.includes(role))) return "";
  if (role) return `the permission \`approve\` with the role \`${role}\``;
  if (judgments.includes(kind)) return "the permission `approve`";
  return operates ? "" : "the permission `operate` or `approve`";
}

function fieldsFor(kind: Kind, { name, to }: Option, ideas: Idea[]): Field<string>[] {
  if (kind === Kind.MAIL) {
    return name === "reply" ? [{ name: "reason", label: "Your reply", kind: "text" }] : [];
  }
  const fields: Field<string>[] = [
    { name: "reason", label: "Reason", kind: "text", optional: true },
  ];
  if (kind === Kind.DECISION && !ends.includes(to)) {
    fields.push(
      { name: "brief", label: "Brief for the next state, if not the reason", optional: true },
      { name: "dataJson", label: "Data, as JSON", optional: true },
    );
    for (const { id, title } of ideas) {
      fields.push({ name: takes + id, label: `Take the idea “${title}”`, kind: "checkbox" });
    }
  }
  if (kind === Kind.TASK && name === "succeeded") {
    fields.push({ name: "dataJson", label: "Its output, as JSON", optional: true });
  }
  return fields;
}

function explain(option: Option, subject: string): string {
  const { description, to } = option;
  return [
    description && sentence(description).replace(/[^.!?]$/, "$&."),
    approves(option) && `You approve the subject ${shortDigest(subject)}.`,
    to && `The run ${ends.includes(to) ? "ends" : to === "back" ? "goes" : "goes to"} ${to}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

interface Props {
  question: Question;
  work: Run | null;
  onAnswer: (event: string) => void;
}

/** A button for each answer. Each asks once more, as an answer cannot be taken back. */
export function Answers(props: Props) {
  const { id, kind, run, subject, options, closed } = props.question;
  const me = useMe();
  const ideas = useFeed(
    async (signal) =>
      kind === Kind.DECISION ? (await listIdeas({ run, status: Status.OPEN }, signal)).items : [],
    [kind, run],
  );
  const held = (ideas.value ?? []).filter(({ holder }) => holder === run).slice(0, mostIdeas);

  const decide = async (event: string, requestId: string, values: Record<string, string>) => {
    const { reason, brief, dataJson } = values;
    const take = held.map((idea) => idea.id).filter((idea) => takes + idea in values);
    await api.inbox.decide({ requestId, question: id, event, reason, brief, dataJson, take });
    props.onAnswer(event);
  };

  const lacking = me?.rights ? lack(me.rights, props.question) : "";
  if (lacking) {
    return (
      <div class="answers soft" role="group" aria-label="Answers">
        <Prose text={`To answer, you need ${lacking}.`} />
      </div>
    );
  }
  const vouches = (option: Option) =>
    option.approves || (kind === Kind.EFFECT && option.name === "allow");
  const offered = isEditor(me, props.work) ? options.filter((option) => !vouches(option)) : options;
  return (
    <div class="answers" role="group" aria-label="Answers">
      {offered.length < options.length && (
        <span class="soft">You edited this, so another must approve it.</span>
      )}
      {offered.map((option) => (
        <Action
          key={option.name}
          label={option.name}
          needs={["operates", "approves"]}
          title={`Answer ${option.name}`}
          explanation={explain(option, subject)}
          tone={approves(option) ? "good" : option.to === "rejected" ? "bad" : "busy"}
          isMain={approves(option) || ["allow", "reply"].includes(option.name)}
          fields={fieldsFor(kind, option, held)}
          send={(requestId, values) => decide(option.name, requestId, values)}
        />
      ))}
      {closed.map(({ name }) => (
        <button key={name} disabled>
          {name}
        </button>
      ))}
    </div>
  );
}
