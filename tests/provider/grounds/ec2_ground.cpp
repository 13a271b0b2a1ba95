#include "provider/grounds/ground.hpp"
#include "support/ec2/cloud.hpp"

namespace drover::provider {
namespace {

class Ec2Ground final : public Ground {
 public:
  explicit Ec2Ground(Site& site) { site.options.merge(cloud_.options()); }

  std::unique_ptr<remote::Communicator> reach(const Instance& instance) override {
    return cloud_.reach(instance.id);
  }

  /// moto filters no packets, so this goes by the rules that it holds.
  bool lets_in(const Instance& instance, int port) override {
    return cloud_.admits(instance.id, port, outside_address());
  }

  std::string outside_address() const override { return test::Servers::outside_address; }

  void end(const Instance& instance) override { cloud_.terminate(instance.id); }

 private:
  test::Ec2Cloud cloud_{test::Ec2Cloud::Instances::servers};
};

}  // namespace

std::unique_ptr<Ground> make_ec2_ground(async::Loop& /*loop*/, Site& site) {
  return std::make_unique<Ec2Ground>(site);
}

}  // namespace drover::provider
