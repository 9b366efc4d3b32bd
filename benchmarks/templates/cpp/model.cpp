// Sets a field that has one listener. On both sides a set that changes nothing is silent, and the listener is given
// the previous and the new value.
#include <boost/signals2/signal.hpp>
#include <memory>

#include "harness.hpp"
#include "sets.hpp"

namespace {

constexpr int rounds = 20'000;

struct character {
    void set_health(int value) {
        if (value != health) health_changed(std::exchange(health, value), value);
    }

    int health = 0;
    boost::signals2::signal<void(int, int)> health_changed;
};

uint64_t heard = 0;

const auto listener = [](int, int value) { heard += static_cast<uint64_t>(value); };

bench::Side ours("set", "Polyglot", [](const bench::Inputs&) -> bench::Work {
    const auto alice = polyglot::model::make<sets::owned::character>();
    alice->health.on_change(listener).detach();
    return [alice] {
        heard = 0;
        for (int health = 1; health <= rounds; ++health) alice->health = health;
        return heard;
    };
});

bench::Side theirs("set", "Boost.Signals2", [](const bench::Inputs&) -> bench::Work {
    const auto alice = std::make_shared<character>();
    alice->health_changed.connect(listener);
    return [alice] {
        heard = 0;
        for (int health = 1; health <= rounds; ++health) alice->set_health(health);
        return heard;
    };
});

}  // namespace
