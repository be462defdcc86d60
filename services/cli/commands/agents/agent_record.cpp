// `stet agent record` and `review`: the team's track record, and second reviews.

#include <cmath>

#include "core/track_record/scores.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct track_record_options : common_options {
  std::string agent;
  std::string rate;
  bool off = false;
};

std::string percent(double share) { return cat(std::lround(100 * share), "%"); }

result<int> agent_record_command(const track_record_options& options) {
  const auto record =
      STET_TRY(call_server<v1::TrackRecordResponse>(options, v1::TrackRecordRequest()));
  std::vector<row> rows = {
      heading({"AGENT", "MODEL", "CLAIMS", "ACCEPTED", "REJECTED", "REVIEWS", "SPENT"})};
  for (const v1::Track& each : record.tracks()) {
    if (!options.agent.empty() && each.agent() != options.agent) continue;
    const double chance = track_record::review_chance(each, record.review_rate());
    std::vector<std::string> reviews;
    if (each.reviews_passed() > 0) reviews.push_back(cat(each.reviews_passed(), " passed"));
    if (each.reviews_failed() > 0) reviews.push_back(cat(each.reviews_failed(), " failed"));
    if (record.has_review_rate() && each.claims() > 0)
      reviews.push_back(percent(chance) + " drawn");
    rows.push_back({{each.agent(), tone::bold},
                    {each.model()},
                    {cat(each.claims())},
                    {cat(each.accepted())},
                    {cat(each.rejected())},
                    {join(reviews)},
                    {narration::spend_of(each.spent())}});
    if (!options.json) continue;
    print_json(value::map{
        {"agent", each.agent()},
        {"model", or_null(each.model())},
        {"claims", each.claims()},
        {"accepted", each.accepted()},
        {"rejected", each.rejected()},
        {"reviews_passed", each.reviews_passed()},
        {"reviews_failed", each.reviews_failed()},
        {"spent", value::map{{"usd", each.spent().usd()}, {"tokens", each.spent().tokens()}}},
        {"review_chance", record.has_review_rate() ? value(chance) : value()}});
  }
  return print_table(options, rows,
                     "No record yet; an agent's work counts once its run has ended.");
}

result<int> agent_review_command(const track_record_options& options) {
  client::client api = STET_TRY(connect_to(options));
  if (options.off || !options.rate.empty()) {
    auto request = new_request<v1::SetReviewsRequest>();
    if (!options.off)
      request.mutable_reviews()->set_rate(number_in<double>(options.rate).value_or(-1));
    STET_TRY(api.call<v1::SetReviewsResponse>(request));
  }
  const auto record = STET_TRY(api.call<v1::TrackRecordResponse>(v1::TrackRecordRequest()));
  return print_result(
      options, {{"rate", record.has_review_rate() ? value(record.review_rate()) : value()}},
      record.has_review_rate() ? cat("At least ", rounded(100 * record.review_rate()),
                                     "% of accepted work is drawn for a second review")
                               : "No work is drawn for a second review");
}

}  // namespace

void add_agent_record(const syntax& agent) {
  const auto record = agent.add("record", "Show how each agent's and model's claims have fared",
                                agent_record_command);
  record.text("AGENT", "", record->agent, "A standing agent's name, or WORKFLOW/ROLE");
  const auto review =
      agent.add("review", "Have accepted work drawn for a second review", agent_review_command);
  review.text("--rate", "SHARE", review->rate,
              "The least chance, such as 0.05; a short or poor record has more");
  review.flag("--off", review->off, "Draw no more").excludes("--rate");
}

}  // namespace stet::cli
