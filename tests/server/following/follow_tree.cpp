// Follows a tree, some of whose fields it has set itself, and prints each event.
#include <thread>

#include "small.hpp"
#include "polyglot/following.hpp"

int main(int, char** arguments) {
    namespace model = polyglot::model;
    using small_::owned::hero, small_::owned::pet;
    polyglot::live live(small_::open(arguments[1]).value(), {.url = arguments[2]});
    const auto* view = live->find<small_::hero>("hero");
    auto tree = model::from_view(view);
    tree->health = 1;
    const auto shown = [](const char* name) {
        return [name](int before, int after) { std::printf("%s %d %d\n", name, before, after); };
    };
    const auto speed = tree->bind(hero::events::speed_changed, shown("speed"));
    const auto health = tree->bind(hero::events::health_changed, shown("health"));
    const auto age = tree->pet->bind(pet::events::age_changed, shown("age"));
    const model::ref<pet> first_pet = tree->pet;
    model::follower follower(live, *tree, *view);
    std::puts("ready");
    std::fflush(stdout);
#ifdef POLYGLOT_LIVE
    while (!live.poll()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
#else
    static_assert(!LIVE_UPDATE(&view) && !LIVE_UPDATE_ISNULL(view));
#endif
    follower.catch_up().raise();
    std::printf("done %d %d %d\n", int{tree->health}, first_pet == tree->pet.get(), view->speed);
    LIVE_UPDATE(&view);
    live.release_old();
    return static_cast<int>(live.old_count());
}
