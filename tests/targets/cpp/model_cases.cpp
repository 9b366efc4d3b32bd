// What scripts cannot reach: the typed API, hooks, ownership and allocations. It is compiled without exceptions.
#include <algorithm>
#include <cstdio>
#include <random>
#include <sstream>

#include "arena.hpp"
#include "polyglot/replication.hpp"

#define CHECK(...) ((__VA_ARGS__) ? void() : (std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__), std::exit(1)))

namespace model = polyglot::model;
using namespace arena::owned;
using polyglot::reason;

template <>
struct model::methods<unit> {
    static void promote(unit& self) {
        const unlocked scope(self);
        ++scope.edit(self.rank);
    }
};

template <>
struct model::methods<battle> {
    static void look(battle& self, float x) {
        const unlocked scope(self);
        self.root()->as<session>()->camera->x = x;
    }
};

// The sanitizer's own count, since replacing operator new would blind it.
extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, std::size_t),
                                                         void (*)(const volatile void*));

namespace {

const char* file = nullptr;

bool is_refused(const polyglot::status& outcome, reason why) { return !outcome && outcome.error().reason == why; }

template <class T, class Value>
constexpr bool takes = std::is_assignable_v<T, Value>;
static_assert(takes<decltype((std::declval<unit&>().health)), int> &&
              !takes<decltype((std::declval<unit&>().rank)), int>);
static_assert(!takes<decltype((std::declval<unit&>().location)), model::ref<point>>);
static_assert(!takes<decltype((std::declval<values&>().stats->power)), int>);
static_assert(!takes<decltype((std::declval<values&>().history[0]->power)), int>);
static_assert(!takes<decltype(*std::declval<values&>().numbers.begin()), int>);
static_assert(!std::is_default_constructible_v<unit> && !std::is_constructible_v<model::unlocked<unit>, unit&>);
static_assert(std::ranges::bidirectional_range<decltype(battle::queue)> &&
              std::ranges::bidirectional_range<decltype(battle::units)>);

void members() {
    const auto held = model::make<values>();
    held->small_ += 100, held->small_ *= 0.5, held->large = 7, held->large <<= 1;
    CHECK(held->small_-- == 50 && held->small_ == 49 && held->large == 14u && held->signed_ < held->small_);
    held->text = "ab", held->text += "c", held->tag = "ABC";
    CHECK(held->text == "abc" && held->text < "b" && held->tag == "abc" && held->text == held->text &&
          held->text->size() == 3);
    CHECK((std::ostringstream() << held->text << held->large).str() == "abc14");
    held->price += held->price, held->elements |= arena::element::ice, held->limit = 4;
    CHECK(held->price == polyglot::fixed::from_integer(3) && held->elements == arena::element::ice && held->limit == 4);
    held->stats.modify([](stats& one) { one.power = 9; });
    held->numbers = {1, 2}, held->numbers.push_back(3), held->numbers[0] += 10, held->numbers[1] = held->numbers[2];
    CHECK(held->stats->power == 9 && held->numbers == std::vector{11, 3, 3} &&
          std::ranges::count(held->numbers, 3) == 2);
    held->weights["b"] = 2, held->weights["a"] += 1;
    CHECK(held->weights["none"] == 0 && held->weights.size() == 2 && held->weights.begin()->first == "a");
    CHECK(is_refused(held->weights.try_put("a b", 1), reason::bad_key) &&
          is_refused(held->numbers.try_erase(3), reason::index));
    CHECK(is_refused(held->mood.try_set(arena::mood{7}), reason::wrong_type));

    const auto game = model::make<session>();
    const auto alice = model::make<hero>();
    game->battle->units["alice"] = alice;
    game->battle->cells[-2] = model::make<point>();
    game->battle->units["alice"]->pet = model::make<unit>();
    alice->path_ = "north";
    CHECK(alice->pet->path() == "Battle.Units.alice.Pet" && alice->root() == game && game->guest == nullptr);
    for (const auto& [key, one] : game->battle->cells) CHECK(key == -2 && one->key() == "-2");
    CHECK(polyglot::cast<hero>(game->battle->units.find("alice")) == alice && !game->as<unit>());
    int visited = 0;
    polyglot::walk(game, [&](const auto&) { ++visited; });
    CHECK(visited == 10);
}

void listeners() {
    const auto game = model::make<session>();
    const auto alice = model::make<unit>();
    game->battle->queue.push_back(alice);
    int lost = 0, calls = 0;
    std::size_t left = 9;
    {
        const auto hurt =
            game->bind(unit::events::health_changed, [&](int before, int after) { lost += before - after; });
        const auto raw = alice->bind_field(
            "Health", [&](model::event& heard) { calls += *heard.value<int>() == 70 && !heard.value<float>(); });
        const auto queue = game->battle->queue.on_change(
            [&](const auto& before, const auto& after) { left = before.size() + after.size(); });
        alice->health -= 30;
        game->battle->queue.clear();
    }
    alice->health = 70 - 1;
    CHECK(lost == 30 && calls == 1 && left == 1 && battle::events::new_round == "NewRound");
}

void guards() {
    const auto game = model::make<session>();
    const auto alice = model::make<unit>();
    model::methods<unit>::promote(*alice);
    model::methods<battle>::look(*game->battle, 3);
    CHECK(alice->rank == 1 && game->camera->x == 3 && is_refused(game->camera->x.try_set(4), reason::readonly));
    static std::string message;
    polyglot::model_error_handler = [](const polyglot::error& failure) { message = failure.message; };
    game->world->age = 5;
    CHECK(game->world->age == 0 && message == "World.Age: it is below World, which is readonly");
    CHECK(alice->link_by_gear_id() == nullptr && alice->try_link_by_gear_id().error().reason == reason::broken_link);
}

void hooks() {
    static std::string log;
    model::on_init<point>([](point& self) { log += "p", self.y = 2; });
    model::on_init<unit>([](unit& self, const model::write_access& access) { log += "u", access.edit(self.rank) = 5; });
    model::on_init<hero>([](hero&) { log += "h"; });
    model::on_loaded<point>([](point&) { log += "P"; });
    model::on_loaded<unit>([](unit&) { log += "U"; });
    const auto logged = [] { return std::exchange(log, ""); };

    const auto alice = model::make<hero>();
    int changes = 0;
    const auto counted = alice->bind(model::events::changed, [&] { ++changes; });
    alice->flush();
    CHECK(logged() == "puh" && alice->rank == 5 && changes == 0);
    alice->location->y = 9;
    CHECK(model::copy(*alice)->location->y == 9 && logged().empty());
    const auto save = *polyglot::to_bytes(alice);
    alice->reset();
    CHECK(logged() == "puh" && alice->location->y == 2);
    CHECK(polyglot::load_bytes(alice, save) && logged().ends_with("PU") && alice->location->y == 9);
    CHECK((*polyglot::from_bytes<unit>(save))->as<hero>() && logged() == "puhPU");
    const auto package = arena::open(file);
    const auto knight = model::from_view(package->find<arena::unit>("knight"));
    CHECK(logged() == "puhPU" && knight->location->x == 1.5f && knight->location->y == 0 && knight->rank == 0);
}

void ownership() {
    auto game = model::make<session>();
    game->battle->units["alice"] = model::make<unit>();
    unit* const alice = game->battle->units["alice"];
    std::string heard;
    model::binding own;
    own = alice->health.on_change([&, word = std::string(40, 'a')] { own.unbind(), game = nullptr, heard += word[0]; });
    const auto above = game->bind("HealthChanged", [&](model::event& one) { heard += one.target->path(); });
    alice->health = 1;
    CHECK(heard == "aBattle.Units.alice" && !above);

    model::ref<gear> orphan = model::make<gear>();
    model::make<unit>()->bag.push_back(orphan);
    CHECK(!orphan->parent() && orphan->key().empty());
    {
        const model::deferred later;
        const auto brief = model::make<values>();
        brief->text.on_change([&](const std::string&, const std::string& now) { heard = now; }).detach();
        brief->text = std::string(40, 'b');
    }
    CHECK(heard == std::string(40, 'b'));

    const auto shown = model::make<values>();
    shown->picture = polyglot::owned::resource{"a.png", {1, 2}};
    const auto twin = model::copy(*shown);
    shown->reset();
    CHECK(twin->picture->get()->bytes.size() == 2 && !*shown->picture);
}

void allocations() {
    const auto game = model::make<session>();
    const auto alice = model::make<unit>();
    game->battle->units["alice"] = alice;
    values& held = *game->battle->values;
    held.numbers = {1}, held.weights["a"] = 1;
    std::string text(100, 'x');
    static int count = 0;
    CHECK(__sanitizer_install_malloc_and_free_hooks([](const volatile void*, std::size_t) { ++count; },
                                                    [](const volatile void*) {}));
    alice->health -= 1, alice->location->y = 2, held.text = std::move(text), held.position = {1, 2, 3};
    held.mood = arena::mood::angry, held.numbers[0] = 2, held.weights["a"] = 2, held.stats = stats();
    CHECK(count == 0);
    const auto bound = game->bind(unit::events::health_changed, [](int, int) {});
    CHECK(std::exchange(count, 0) > 0);
    alice->health -= 1;
    CHECK(count == 0);
}

// A copy has no kept sums, so its hash is worked out afresh.
void sums() {
    const auto fight = model::make<battle>();
    const auto first = model::make<unit>();
    fight->queue.push_back(first);
    std::vector<model::ref<gear>> spare = {model::make<gear>(), model::make<trap>(), model::make<blade>()};
    std::minstd_rand random(1);
    for (int step = 0; step < 3000; ++step) {
        auto& bag = first->bag;
        const std::string key(1, static_cast<char>('a' + random() % 4));
        model::ref<gear>& one = spare[random() % spare.size()];
        switch (random() % 6) {
            case 0: (void)bag.try_insert(random() % (bag.size() + 1), one); break;
            case 1: (void)bag.try_erase(random() % (bag.size() + 1)); break;
            case 2: (void)fight->named.try_put(polyglot::owned::name(key), one); break;
            case 3: (void)fight->named.try_erase(polyglot::owned::name(key)); break;
            case 4: one = model::copy(*one); break;
            default: ++one->damage;
        }
        if (bag.size() > 5) bag.clear();
        if (random() % 3) continue;
        const std::vector<std::string> groups(random() % 2, "server");
        CHECK(*model::content_hash(*fight, groups) == *model::content_hash(*model::copy(*fight), groups));
    }
}

void reflection() {
    const auto alice = model::make<hero>();
    const polyglot::struct_info& type = alice->describe();
    const polyglot::field_info& health = *type.field("Health");
    CHECK(type.name == "Hero" && type.base == &polyglot::describe<unit>() && type.links.size() == 5 &&
          type.links[0].path == "World.Gear");
    CHECK(health.type == "i32" && health.bubbles && type.field("Bag")->type == "Gear[]" &&
          type.field("Fame")->deprecated);
    alice->set("Health", 3);
    CHECK(*alice->get<int>("Health") == 3 && !alice->get<float>("Health") &&
          alice->children_of("Location")->size() == 1);
    CHECK(is_refused(alice->try_set("Rank", 1), reason::readonly) &&
          is_refused(alice->try_set("Health", 1.0), reason::wrong_type));
}

void graphs() {
    polyglot::owned::heap objects;
    spell* const first = objects.make<spell>();
    spell* last = first;
    for (int i = 0; i < 10000; ++i) last = last->next = objects.make<spell>();
    last->next = first;
    const auto save = *polyglot::to_bytes(first);
    auto loaded = *polyglot::from_bytes<spell>(save);
    CHECK(*polyglot::to_bytes(loaded) == save && polyglot::load_bytes(loaded, save) &&
          *polyglot::to_bytes(loaded) == save);
    spell alone;
    CHECK(is_refused(polyglot::load_bytes(alone, save), reason::value) && !alone.next);
    CHECK(polyglot::to_bytes(ring()).error().message == "Ring.Spell: a pointer that is never null is null");
}

void verdict() {
    const auto package = arena::open(file);
    const auto made = model::try_from_view(package->find<arena::unit>("knight"));
    std::printf("%s", made ? "ok" : name_of(made.error().reason).data());
}

}  // namespace

int main(int, char** arguments) {
    const std::map<std::string_view, void (*)()> all = {
        {"members", members},       {"listeners", listeners}, {"guards", guards},
        {"hooks", hooks},           {"ownership", ownership}, {"allocations", allocations},
        {"reflection", reflection}, {"graphs", graphs},       {"verdict", verdict},
        {"sums", sums},
    };
    file = arguments[2];
    all.at(arguments[1])();
}
