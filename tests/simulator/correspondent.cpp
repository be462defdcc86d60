#include "tests/simulator/correspondent.hpp"

#include "core/mail/address.hpp"

namespace stet::simulator {

correspondent::correspondent(cluster& on, const v1::Assignment& task)
    : cluster_(&on),
      stream_(task.attempt().run()),
      caller_{.task = task.attempt()},
      actor_(stream::actor(v1::Actor::KIND_TASK, task.attempt().task())) {}

correspondent::correspondent(cluster& on, const std::string& name)
    : cluster_(&on),
      stream_(mail::stream_for(name)),
      actor_(stream::actor(v1::Actor::KIND_AGENT, name)) {
  v1::AgentId& own = caller_.agent.emplace();
  own.set_address(name);
  own.set_incarnation(1);
}

void correspondent::begin(cluster& on, const std::string& name) {
  v1::StartAgentRequest start;
  start.set_agent(name);
  start.mutable_terminal()->set_host("simulated");
  if (name != "ann") start.mutable_terminal()->add_talk("ann");
  on.change(mail::stream_for(name), start, stream::actor(v1::Actor::KIND_USER, "local"));
}

template <class Request>
void correspondent::operate(const std::string& stream, Request request,
                            const cluster::answered& then) const {
  cluster_->change(stream, std::move(request), actor_, then, caller_);
}

void correspondent::write(const std::vector<std::string>& recipients) const {
  stage& on = cluster_->on();
  v1::SendMailRequest send;
  send.set_to(on.chance.any_of(recipients));
  send.set_text("Which port does the service listen on?");
  send.set_reply_required(!on.chance.one_in(4));
  operate(stream_, send, [self = *this, &on](const result<actors::answer>& sent) {
    if (!sent || !on.chance.one_in(8)) return;
    on.after(on.chance.up_to(200ms), [self, id = stream::event_id(self.stream_, sent->sequence)] {
      self.settle(id, v1::SettleMailRequest::MOVE_DROP);
    });
  });
}

void correspondent::read() const {
  v1::PopMailRequest pop;
  pop.set_most(3);
  operate(stream_, pop, [self = *this](const result<actors::answer>& popped) {
    if (!popped) return;
    for (const std::string& id : self.cluster_->watching().read_at(self.stream_, popped->sequence))
      self.answer(id);
  });
}

void correspondent::answer(const std::string& id) const {
  dice& chance = cluster_->on().chance;
  const v1::Mail& mail = cluster_->watching().mail(id);
  if (chance.one_in(5)) return;
  if (mail.kind() == v1::Mail::KIND_REPLY) {
    settle(mail.request(),
           chance.one_in(3) ? v1::SettleMailRequest::MOVE_FAIL : v1::SettleMailRequest::MOVE_PASS);
  } else if (mail.kind() == v1::Mail::KIND_REQUEST) {
    v1::SendMailRequest reply;
    reply.set_reply_to(id);
    reply.set_text("8080");
    for (int left = chance.one_in(5) ? 2 : 1; left > 0; --left) operate(stream_, reply);
  }
}

void correspondent::settle(const std::string& id, v1::SettleMailRequest::Move move) const {
  v1::SettleMailRequest request;
  request.set_id(id);
  request.set_move(move);
  request.set_reason("on second thoughts");
  operate(stream::stream_in(id), request);
}

void correspondent::offer_idea() const {
  ideas::offer_idea offer{.sender = caller_.task};
  offer.idea.set_title(cluster_->on().new_id());
  cluster_->change(stream_, offer, actor_);
}

}  // namespace stet::simulator
