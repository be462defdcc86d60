#pragma once

#include "core/stream/evolution.hpp"
#include "core/stream/transaction.hpp"
#include "core/workflow/model.hpp"

/// Who may answer a request in the inbox; and notices, which are the requests that no state of a
/// workflow asks.
namespace stet::inbox {

struct state : stream::state {
  /// By what each is about.
  table<v1::NoticeRow> notices;

  static void each_part(auto visit) {
    stream::state::each_part(visit);
    visit('q', &state::notices);
  }
};

/// A person's answer to a question in the inbox.
struct respond {
  std::string question;
  std::string event;
  std::string reason;
  std::string brief;
  value data;
  std::vector<std::string> take;
  /// For a person's task that may edit: the stored trees that they took, and hand back.
  std::string base;
  std::string tree;
};

using evolution = stream::evolution<state>;

/// Applies the event, if it is of this part of the schema.
void apply_event(const evolution& step);
STET_INBOX_EVENTS(STET_DECLARE_APPLY)

/// Adds a notice that can be dismissed, in place of any of the same name.
v1::Question& post_notice(const evolution& step, const std::string& name, v1::Question::Kind kind,
                          const std::string& summary);

/// The notice with this id, or null.
const v1::Question* find_notice(const state& current, const std::string& id);
/// Refuses a person who may not answer. `role` is the one that is asked, if the workflow has it.
status check_may_answer(const v1::Actor& person, const v1::Question& question,
                        const workflow::role* role);
/// Refuses a person who may not answer, and an answer that the notice does not offer.
status check_answer(const v1::Actor& person, const v1::Question& notice, const respond& answer,
                    const workflow::role* role = nullptr);
/// The refusal of an answer to a request that is not open. `mend` says where to find those that
/// are.
error not_open(const std::string& id, std::string_view mend = "`stet inbox` shows those that are");

void record_answer(stream::transaction& txn, const respond& answer, const std::string& role = "");
/// Makes the answer the commit's logged command.
void log_answer(stream::transaction& txn, const respond& answer);

}  // namespace stet::inbox
