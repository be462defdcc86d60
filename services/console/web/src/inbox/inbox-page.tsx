import "./inbox.css";

import { Question_Kind as Kind, type Question } from "@schemas/common";
import { inlineText } from "../api/content";
import { Badge } from "../parts/badge";
import { Empty, Loaded } from "../parts/loaded";
import { Page } from "../parts/page";
import { Prose, When } from "../parts/text";
import { href } from "../state/route";
import { figure, sentence } from "../text/format";
import { kindOf, topicOf } from "./kinds";
import { RequestPage } from "./request-page";
import type { InboxFeed } from "./watch-inbox";

export function InboxPage({ inbox, chosen }: { inbox: InboxFeed; chosen: string | undefined }) {
  if (chosen) return <RequestPage key={chosen} id={chosen} inbox={inbox} />;
  return (
    <Page title="Inbox">
      <Loaded feed={inbox}>
        {({ items, more }) =>
          items.length === 0 ? (
            <Empty
              title="Nothing waits for you"
              hint="Decisions, mail to people, and runs that end blocked or escalated come here."
            />
          ) : (
            <>
              <ul class="requests">
                {items.map((question) => (
                  <Entry key={question.id} question={question} />
                ))}
              </ul>
              {more && <p class="soft">These are the oldest {figure(items.length)}.</p>}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Entry({ question }: { question: Question }) {
  const { id, kind, role, workflow, summary, prompt, askedUs, options } = question;
  const remarks = [workflow, role && `for ${role}`, options.map(({ name }) => name).join(" / ")];
  return (
    <li>
      <a href={href(["inbox", id])} data-row>
        <span class="cluster">
          <strong>{topicOf(question)}</strong>
          <Badge {...kindOf(question)} />
          <span class="far soft small">
            <When us={askedUs} />
          </span>
        </span>
        <Prose text={sentence(summary)} />
        {kind !== Kind.MAIL && prompt && <span class="one-line">{inlineText(prompt)}</span>}
        <span class="soft small">{remarks.filter(Boolean).join(" · ")}</span>
      </a>
    </li>
  );
}
