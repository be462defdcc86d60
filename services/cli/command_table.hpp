#pragma once

#include "services/cli/arguments/common_options.hpp"

namespace stet::cli {

// running.cpp
result<int> run_command(const options& given);
result<int> do_command(const options& given);
result<int> resume_command(const options& given);
result<int> wait_command(const options& given);
result<int> pause_command(const options& given);
result<int> cancel_command(const options& given);
result<int> signal_command(const options& given);
result<int> fork_command(const options& given);

// inspecting.cpp
result<int> list_command(const options& given);
result<int> log_command(const options& given);
result<int> output_command(const options& given);
result<int> replay_command(const options& given);

// auditing.cpp
result<int> audit_command(const options& given);
result<int> export_command(const options& given);
result<int> import_command(const options& given);

// judging.cpp
result<int> judge_command(const options& given);

// erasing.cpp
result<int> erase_command(const options& given);

// ui.cpp
result<int> ui_command(const options& given);

// graph.cpp
result<int> graph_command(const options& given);

// rehearsing.cpp
result<int> test_command(const options& given);

// explain.cpp
result<int> explain_command(const options& given);

// task_record.cpp
result<int> record_command(const options& given);

// history.cpp
result<int> history_command(const options& given);
result<int> pin_command(const options& given);
result<int> unpin_command(const options& given);

// people.cpp
result<int> inbox_command(const options& given);
result<int> decide_command(const options& given);
result<int> waive_command(const options& given);
result<int> amend_command(const options& given);

// ideas.cpp
result<int> idea_add_command(const options& given);
result<int> idea_list_command(const options& given);
result<int> idea_drop_command(const options& given);
result<int> idea_give_command(const options& given);
result<int> idea_promote_command(const options& given);

// glance.cpp
result<int> status_command(const options& given);

// mail.cpp
result<int> mail_send_command(const options& given);
result<int> mail_reply_command(const options& given);
result<int> mail_pop_command(const options& given);
result<int> mail_verdict_command(const options& given);
result<int> mail_drop_command(const options& given);
result<int> mail_redeliver_command(const options& given);
result<int> mail_list_command(const options& given);
result<int> mail_owed_command(const options& given);
result<int> mail_dead_command(const options& given);
result<int> mail_watch_command(const options& given);

// minding.cpp
result<int> agent_start_command(const options& given);
result<int> agent_resume_command(const options& given);
result<int> agent_stop_command(const options& given);
result<int> attach_command(const options& given);

// agents.cpp
result<int> agent_list_command(const options& given);
result<int> agent_wait_command(const options& given);
result<int> agent_prompt_command(const options& given);
result<int> agent_read_command(const options& given);
result<int> agent_brief_command(const options& given);
result<int> agent_record_command(const options& given);
result<int> agent_review_command(const options& given);

// reporting.cpp
result<int> report_command(const options& given);
result<int> hook_command(const options& given);

// init.cpp
result<int> init_command(const options& given);
result<int> schema_command(const options& given);

// mcp.cpp
result<int> mcp_command(const options& given);

// subjects.cpp
result<int> artifacts_command(const options& given);
result<int> diff_command(const options& given);
result<int> checkout_command(const options& given);
result<int> apply_command(const options& given);

// checking.cpp
result<int> check_command(const options& given);
result<int> evidence_read_command(const options& given);

// teams.cpp
result<int> team_list_command(const options& given);
result<int> team_show_command(const options& given);
result<int> team_apply_command(const options& given);
result<int> team_share_command(const options& given);
result<int> team_webhooks_command(const options& given);
result<int> spend_command(const options& given);

// tokens.cpp
result<int> team_create_command(const options& given);
result<int> token_create_command(const options& given);
result<int> token_list_command(const options& given);
result<int> token_revoke_command(const options& given);
result<int> whoami_command(const options& given);

// catalog.cpp
result<int> workflow_publish_command(const options& given);
result<int> workflow_list_command(const options& given);
result<int> workflow_show_command(const options& given);
result<int> schedule_set_command(const options& given);
result<int> schedule_list_command(const options& given);
result<int> schedule_remove_command(const options& given);

// doctor.cpp, completion.cpp, manual.cpp
result<int> doctor_command(const options& given);
result<int> completion_command(const options& given);
/// What a shell's completion runs, with the words so far.
int complete(const std::vector<std::string>& words);
inline constexpr std::string_view complete_argument = "internal-complete";
result<int> manual_command(const options& given);

// migrating.cpp
result<int> migrate_command(const options& given);

// operating.cpp
result<int> serve_command(const options& given);
result<int> worker_command(const options& given);
result<int> workers_command(const options& given);
result<int> cluster_command(const options& given);
result<int> rebuild_command(const options& given);
result<int> salvage_command(const options& given);
result<int> stop_command(const options& given);

}  // namespace stet::cli
