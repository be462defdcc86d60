file(GLOB embedded CONFIGURE_DEPENDS cli/starters/*.yaml cli/mcp_tools.yaml terminal/programs.yaml
  ${PROJECT_SOURCE_DIR}/schemas/workflow.schema.json)
add_custom_command(OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DNAME=embedded_files
    -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake -- ${embedded}
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

set(console ${CMAKE_CURRENT_BINARY_DIR}/console)
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS
  console/web/src/* console/web/static/* ${PROJECT_SOURCE_DIR}/schemas/*.proto)
add_custom_command(OUTPUT console_files.cpp
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/console/build ${console}
  COMMAND ${CMAKE_COMMAND} -DROOT=${console} -DNAME=console_files
    -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake --
    ${console}/index.html ${console}/console.js ${console}/console.css ${console}/icon.svg
  DEPENDS ${console_sources} console/build console/prepare console/web/package-lock.json
    console/web/tsconfig.json ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
stet_library(stet_console SOURCES console_files.cpp)

stet_library(stet_protocol
  SOURCES protocol/connect.cpp protocol/home.cpp protocol/version.cpp protocol/workers.cpp embedded_files.cpp
  PUBLIC stet_core stet_os)

stet_library(stet_api
  SOURCES
    api/admin.cpp api/artifacts.cpp api/history.cpp api/http_server.cpp api/ideas.cpp
    api/live_output.cpp api/peer_client.cpp api/router.cpp api/run_view.cpp api/runs.cpp
    api/seals.cpp api/tasks.cpp api/agents.cpp api/mail.cpp api/operations.cpp
    api/descriptions.cpp api/listing.cpp api/web.cpp api/calendar.cpp api/catalog.cpp
    api/http_reader.cpp api/identity.cpp api/issuers.cpp api/jwt.cpp api/methods.cpp api/metrics.cpp
    api/names.cpp api/revealing.cpp api/teams.cpp api/turnstile.cpp
  PUBLIC stet_actors stet_http_client stet_protocol stet_tls
  PRIVATE stet_console Boost::headers OpenSSL::Crypto ${CCTZ})

stet_library(stet_server
  SOURCES
    server/artifact_stores.cpp server/engine_host.cpp server/log_choice.cpp server/replica.cpp
    server/exposure.cpp server/salvage.cpp server/schedules.cpp server/server.cpp server/traces.cpp server/webhooks.cpp
  PUBLIC stet_api
  PRIVATE stet_kafka)

stet_library(stet_client
  SOURCES client/client.cpp client/connection.cpp client/endpoint.cpp client/transfer.cpp
  PUBLIC stet_protocol stet_tls
  PRIVATE Boost::headers)

stet_library(stet_audit
  SOURCES
    audit/archive.cpp audit/auditor.cpp audit/bundle.cpp audit/causes.cpp audit/gist.cpp
    audit/panel.cpp audit/past_run.cpp audit/retrial.cpp audit/signing.cpp
  PUBLIC stet_client stet_formats
  PRIVATE OpenSSL::Crypto)

stet_library(stet_gate SOURCES console/gate.cpp PRIVATE stet_api stet_client)

stet_library(stet_workspace
  SOURCES
    workspace/apply.cpp workspace/base.cpp workspace/checkout.cpp workspace/git.cpp
    workspace/history.cpp workspace/patch.cpp workspace/replace.cpp workspace/scan.cpp
  PUBLIC stet_client)

stet_library(stet_terminal
  SOURCES
    terminal/berth.cpp terminal/incarnation.cpp terminal/line.cpp terminal/lookout.cpp
    terminal/minder.cpp terminal/pane.cpp terminal/programs.cpp terminal/tmux.cpp terminal/typist.cpp
  PUBLIC stet_client stet_formats)

stet_library(stet_worker
  SOURCES
    worker/attempt.cpp worker/capture.cpp worker/command.cpp worker/credentials.cpp worker/decoded_text.cpp worker/job.cpp
    worker/leaks.cpp worker/seat.cpp worker/merging.cpp worker/outbox.cpp worker/sandbox.cpp worker/secrets.cpp
    worker/worker.cpp worker/workshop.cpp worker/adapters/adapter.cpp worker/adapters/anthropic.cpp
    worker/adapters/chat.cpp worker/adapters/claude_code.cpp worker/adapters/codex.cpp
    worker/adapters/command.cpp worker/adapters/models.cpp worker/adapters/openai.cpp
    worker/adapters/terminal.cpp
  PUBLIC stet_workspace stet_terminal stet_http_client)

stet_library(stet_narration
  SOURCES cli/narration.cpp cli/narration_of_agents.cpp cli/narration_of_teams.cpp cli/summary.cpp cli/terminal.cpp
  PUBLIC stet_core stet_os)

stet_library(stet_cli
  SOURCES
    cli/arguments.cpp cli/asking.cpp cli/checking.cpp cli/explain.cpp cli/facts.cpp cli/follow.cpp
    cli/history.cpp cli/ideas.cpp cli/init.cpp cli/inspecting.cpp cli/leaks.cpp cli/live_view.cpp
    cli/mcp.cpp cli/mcp_tools.cpp cli/migrating.cpp cli/operating.cpp cli/people.cpp cli/preflight.cpp
    cli/records.cpp cli/running.cpp cli/session.cpp cli/start_request.cpp cli/subjects.cpp
    cli/edits.cpp cli/task_record.cpp cli/agent_records.cpp cli/agents.cpp cli/glance.cpp cli/mail.cpp cli/minding.cpp
    cli/reporting.cpp cli/auditing.cpp cli/erasing.cpp cli/findings.cpp cli/graph.cpp cli/judging.cpp
    cli/rehearsing.cpp cli/ui.cpp cli/catalog.cpp cli/completion.cpp cli/doctor.cpp cli/manual.cpp
    cli/policy_text.cpp cli/teams.cpp cli/tokens.cpp cli/flags.cpp cli/named_files.cpp
    cli/printing.cpp cli/project.cpp cli/queries.cpp cli/stacks.cpp cli/stalls.cpp
    cli/grammar/agents.cpp cli/grammar/common.cpp cli/grammar/files.cpp cli/grammar/results.cpp
    cli/grammar/runs.cpp cli/grammar/servers.cpp cli/grammar/syntax.cpp
  PRIVATE stet_analysis stet_audit stet_gate stet_narration stet_server stet_worker
    stet_allocator CLI11::CLI11)
stet_compile_quickly(stet_narration stet_cli)

add_executable(stet cli/main.cpp)
stet_target(stet)
target_link_libraries(stet PRIVATE stet_cli)
set_source_files_properties(protocol/version.cpp PROPERTIES
  COMPILE_DEFINITIONS STET_VERSION="${PROJECT_VERSION}")
