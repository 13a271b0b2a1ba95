#include "simulation/world/machine.hpp"

namespace drover::simulation {
namespace {

test::SeenHook hook_in(Environment& environment) {
  const std::string& name = environment["JUJU_HOOK_NAME"];
  const std::string& relation = environment["JUJU_RELATION_ID"];
  return {relation.empty() ? name : name.substr(name.rfind('-') + 1), relation,
          environment["JUJU_REMOTE_UNIT"]};
}

}  // namespace

void Machine::note_kill() {
  is_killed_ = true;
  has_torn_line_ = false;
  ending_.reset();
}

Task<int> Machine::run(agent::Launch launch) {
  if (is_killed_) co_await async::forever();
  const test::SeenHook hook = hook_in(launch.environment);
  const std::string storage = launch.environment["JUJU_STORAGE_ID"];
  Run& run = charms_.begin_run(launch.unit);
  const std::string what = fmt::format("#{} {} {} {} {}{}", run.stamp, launch.unit, launch.hook,
                                       hook.relation, hook.remote_unit, storage);
  stage_.tell(what);

  Charm& charm = charms_.by_unit[launch.unit];
  stage_.expect(!is_in_hook_, Check::hook_order, "{} runs beside another hook", what);
  is_in_hook_ = true;
  const std::shared_ptr<void> leaving(
      nullptr, [&](void*) { is_in_hook_ = charm.is_sure_in_this_hook = false; });

  // An upgrade may go before a hook that must run again, which is still due after it.
  if (!launch.is_action && hook.kind != "upgrade-charm") {
    stage_.expect(charm.unfinished.value_or(hook) == hook, Check::hook_order,
                  "{} passes over a hook that did not succeed", what);
    charm.unfinished = hook;
  }
  const int status = co_await charms_.play(launch, hook, run);
  if (status != 0 || is_killed_) co_return 1;

  stage_.note_stir(instance_);
  if (launch.is_action) {
    run.has_succeeded = true;
  } else {
    ending_ = {hook, &run, storage};
  }
  co_return 0;
}

void Machine::note_record(const std::string& unit) {
  if (!ending_ || ending_->run->unit != unit) return;
  const auto [hook, run, storage] = *ending_;
  ending_.reset();

  Charm& charm = charms_.by_unit[unit];
  const std::string broken = charm.order.take(hook);
  stage_.expect(broken.empty(), Check::hook_order, "#{} breaks the rule: {}", run->stamp, broken);
  if (charm.unfinished == hook) charm.unfinished.reset();

  run->has_succeeded = true;
  if (run->has_written) charm.durable_stamp = run->stamp;
  charm.word = run->word.value_or(charm.word);
  if (hook.kind == "install" || hook.kind == "upgrade-charm") charm.archive = charm_id(unit);
  if (storage.empty()) return;
  const bool is_in_turn = hook.kind.ends_with("-attached") ? charm.storage.insert(storage).second
                                                           : charm.storage.erase(storage) > 0;
  stage_.expect(is_in_turn, Check::hook_order, "#{}: attaching and detaching must alternate",
                run->stamp);
}

void Machine::append_to_journal(const std::string& unit, const std::string& text) {
  if (!is_killed_) {
    MemoryDisk::append_to_journal(unit, text);
    note_record(unit);
  } else if (!std::exchange(has_torn_line_, true) && !read_journal(unit).empty()) {
    MemoryDisk::append_to_journal(unit, text.substr(0, stage_.random.below(text.size())));
  }
}

void Machine::replace_journal(const std::string& unit, const std::string& text) {
  if (is_killed_) return;
  MemoryDisk::replace_journal(unit, text);
  note_record(unit);
}

void Machine::attach_storage(const std::string& id, const wire::uniter::StorageView& /*storage*/) {
  storage_.insert(id);
}

Task<void> Machine::destroy_storage(std::string id) {
  co_await stage_.clock.sleep(stage_.random.up_to(50ms));
  storage_.erase(id);
}

}  // namespace drover::simulation
