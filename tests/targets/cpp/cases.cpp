// Usage: PROGRAM CASE PACKAGE. Uses the header of cases.typedef as a program would.
#include <algorithm>
#include <atomic>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "cases.hpp"
#include "polyglot/stored.hpp"

#define CHECK(...) ((__VA_ARGS__) ? void() : (std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__), std::exit(1)))

namespace {

using polyglot::fixed;
using polyglot::reason;

const char* file = nullptr;

std::vector<char> contents() {
    std::ifstream stream(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
}

template <class T>
constexpr bool stays_in_place = !std::is_constructible_v<T, const T&> && !std::is_assignable_v<T&, const T&>;
static_assert(stays_in_place<polyglot::string> && stays_in_place<polyglot::ptr<cases::link>>);
static_assert(stays_in_place<polyglot::array<int>> && stays_in_place<polyglot::map<int, int>>);
static_assert(stays_in_place<polyglot::boxed<cases::spot>> && stays_in_place<polyglot::optional<polyglot::name>>);
static_assert(stays_in_place<polyglot::bigint> && stays_in_place<polyglot::curve> && stays_in_place<cases::circle>);
static_assert(!stays_in_place<cases::spot> && !stays_in_place<polyglot::optional<int>>);
static_assert(std::is_base_of_v<cases::shape, cases::ring> &&
              std::is_base_of_v<cases::owned::shape, cases::owned::ring>);
static_assert(std::forward_iterator<polyglot::family_range<cases::shape>::iterator>);
static_assert(std::random_access_iterator<polyglot::index_range<cases::shape>::iterator>);

void sources() {
    const std::vector<char> bytes = contents();
    const auto start = [](const auto& package) -> const void* { return package->bytes().data(); };
    CHECK(start(cases::open(std::span(bytes))) == bytes.data());
    CHECK(start(cases::open(bytes)) != bytes.data());

    std::vector<char> moved = bytes;
    const void* address = moved.data();
    CHECK(start(cases::open(std::move(moved))) == address);

    std::vector<char> odd(bytes.size() + 1);
    std::copy(bytes.begin(), bytes.end(), odd.begin() + 1);
    auto copied = cases::open({odd.data() + 1, bytes.size()});
    odd.assign(odd.size(), 0);
    const cases::shape* first = copied->find<cases::shape>("a");
    const cases::package kept = std::move(*copied);
    CHECK(first->id == "first" && kept.path_of(first) == "a");
}

/// Beside the package lie two patches, which set the rank of `a` to 1 and then to 2.
void updates() {
    const std::vector<std::string> patches{std::string(file) + ".1", std::string(file) + ".2"};
    const auto rank = [](const auto& package) { return package->template find<cases::shape>("a")->rank; };
    CHECK(rank(cases::open(file, {.patches = {patches[0]}})) == 1);
    CHECK(rank(cases::open_trusted(contents(), {.patches = patches})) == 2);
    CHECK(cases::open(file, {.patches = {patches[1].c_str()}}).error().reason == reason::patch);
    CHECK(cases::open(file, {.dependencies = {file, "no/such.pkg"}}).error().reason == reason::io);

    auto stored = polyglot::stored_package::open(file);
    const auto before = cases::open(*stored, {.dependencies = {*stored}});
    CHECK(before->bytes().data() == stored->bytes().data() && before->checksum() == stored->checksum());
    CHECK(stored->patched(patches[1]).error().reason == reason::patch);
    for (const std::string& patch : patches) stored = stored->patched(patch);
    const auto after = cases::open(*stored);
    CHECK(rank(cases::open(stored->bytes())) == 2);
    stored = polyglot::stored_package::open(patches[0]);
    CHECK(stored.error().reason == reason::not_a_package && rank(before) == -1 && rank(after) == 2);
}

void refusals() {
    const auto missing = cases::open("no/such.pkg");
    CHECK(!missing && missing.error().reason == reason::io &&
          missing.error().message.find("no/such.pkg") != std::string::npos);
    CHECK(cases::open(".").error().reason == reason::io);
    CHECK(cases::open(std::vector<char>()).error().reason == reason::not_a_package);
    std::vector<char> bytes = contents();
    bytes[8] ^= 1;
    CHECK(polyglot::name_of(cases::open(bytes).error().reason) == "checksum");
    CHECK(cases::open_trusted(bytes)->shape_by_id("first")->rank == -1);
}

void verdict() {
    const auto package = cases::open(file);
    std::fputs(package ? "ok" : polyglot::name_of(package.error().reason).data(), stdout);
}

void views() {
    const auto package = cases::open(std::string(file));
    const cases::shape* a = package->find<cases::shape>("a");
    const std::string_view id = a->id;
    std::ostringstream printed;
    printed << a->id;
    CHECK(id == "first" && printed.str() == a->id && std::string(a->id.c_str()) == "first" && a->id < "g");
    CHECK(a->friends.size() == 3 && a->friends[0]->rank == 2 && !a->friends[1] && a->friends[2] == a);
    CHECK(*a->scores.find("ALPHA") == 1 && !a->scores.contains("alph") && a->scores.begin()->key == "aLPHA");
    CHECK(a->image->path == "image.bin" && std::span<const std::uint8_t>(a->image->bytes).size() == 3);

    CHECK(!package->find<cases::circle>("a") && !package->find<cases::link>("a") && !package->find<cases::shape>("z"));
    CHECK(package->path_of(a->friends[0]) == "b" && package->path_of(a->friends[1]).empty() &&
          package->path_of(a->spot).empty());
    CHECK(cases::open(file)->path_of(a).empty());

    CHECK(!polyglot::cast<cases::circle>(a) && !polyglot::cast<cases::circle>(a->friends[1]));
    CHECK(polyglot::cast<cases::circle>(a->friends[0])->radius == 2);
    CHECK(polyglot::type_of(a->friends[0]).name() == "Ring" && polyglot::type_of(a->friends[0]).is<cases::circle>());
    CHECK(polyglot::dispatch(a->friends[0], [](const auto& shape) { return sizeof shape; }) == sizeof(cases::ring));

    const auto all = package->all<cases::shape>();
    CHECK(all.size() == 3 && std::distance(all.begin(), all.end()) == 3 && all[2].id == "second");
    const std::span<const cases::ring> rings = package->all<cases::ring>();
    CHECK(rings.size() == 1 && package->all<cases::defaults>().size() == 1 && package->all<cases::spot>().empty());
}

void lookups() {
    const auto package = cases::open(file);
    CHECK(package->shape_by_id("second")->rank == 2 && !package->shape_by_id("") && !package->shape_by_id("Second"));
    CHECK(package->shape_by_rank(2).size() == 2 && package->shape_by_rank(2).back().id == "second");
    CHECK(package->shape_by_rank_range(-1, 1).size() == 1 && package->shape_by_rank_range(2, -1).empty());
    const float nan = std::numeric_limits<float>::quiet_NaN();
    CHECK(package->shape_by_weight(-0.0f).size() == 3 && package->shape_by_weight(nan).empty());
    CHECK(package->shape_by_weight_range(-1, nan).empty() && package->shape_by_weight_range(nan, 1).empty());
}

void objects() {
    auto a = [] {
        const auto package = cases::open(file);
        return cases::to_object(package->find<cases::shape>("a"));
    }();
    CHECK(a->id == "first" && a->friends[2] == a.get() && a->scores.find("ALPHA")->second == 1);
    cases::owned::ring* b = polyglot::cast<cases::owned::ring>(a->friends[0]);
    CHECK(b->hole == 9 && b->friends[0] == a.get() && b->image == a->image && a->image->bytes.size() == 3);
    a->friends.push_back(a.heap().make<cases::owned::circle>());
    CHECK(polyglot::type_of(a->friends.back()).name() == "Circle");
    const cases::owned::shape sliced = *b;
    CHECK(!polyglot::cast<cases::owned::ring>(sliced));

    const auto package = cases::open(file);
    cases::converter convert;
    CHECK(convert(package->shape_by_id("first"))->friends[0] == convert(*package->find<cases::ring>("b")));

    const auto tree = cases::to_object(package->find<cases::early>("tree"));
    cases::owned::early copy = *tree;
    copy.box->early.list.clear();
    CHECK(tree->box->early.list.size() == 1 && tree->map.at(-4).link == tree->list[0].link && !tree->maybe_list);
    CHECK(tree->maybe_map->at(1)[1].link == tree->list[0].link);
}

void defaults() {
    const auto package = cases::open(file);
    for (const cases::owned::defaults& one :
         {cases::owned::defaults(), *cases::to_object(package->find<cases::defaults>("d"))}) {
        CHECK(one.level == cases::level::low && one.levels[1][1] == cases::level::low && one.documents[1] == "null");
        CHECK(one.turn.w == 1 && one.kind == polyglot::type<cases::ring>() && one.maybe == 7 && one.name == "MIXED");
        CHECK(one.big.to_string() == "-18446744073709551616" && one.big.sign() == -1 && one.points[0].y == 2.2f);
        CHECK(one.zero == std::string_view("a\0b", 3) && polyglot::name_of(one.level) == "Low");
        CHECK(polyglot::has(one.traits | cases::traits::wise, cases::traits::strong) &&
              ~one.traits == cases::traits{5});
    }
}

void visiting() {
    const auto package = cases::open(file);
    const cases::shape* b = package->find<cases::shape>("b");
    std::string names;
    polyglot::for_each_field(b, [&](std::string_view name, const auto&) { names.append(name).append(" "); });
    CHECK(names == "Id Rank Weight Spot Friends Scores Image Radius Hole ");

    const auto object = cases::to_object(b);
    polyglot::for_each_field(object, []<class T>(std::string_view, T& value) {
        if constexpr (std::is_same_v<T, double>) value = 8;
    });
    CHECK(polyglot::cast<cases::owned::circle>(object)->radius == 8);

    const auto note = [&](const auto& met) { names.append(polyglot::type_of(met).name()).append(" "); };
    names.clear();
    polyglot::walk(b, note);
    polyglot::walk(object, note);
    polyglot::walk(package->find<cases::early>("tree"), note);
    CHECK(names == "Ring Shape Ring Shape Early Link ");
}

void threads() {
    std::atomic<int> found = 0;
    const auto package = cases::open(file);
    std::thread other(
        [&] { found += cases::open(file)->shape_by_id("first")->rank + package->find<cases::ring>("b")->hole; });
    found += package->shape_by_id("second")->rank;
    other.join();
    CHECK(found == 10);
}

void chain() {
    const auto package = cases::open(file);
    const auto links = package->all<cases::link>();
    std::size_t walked = 0;
    polyglot::walk(links[0], [&](const auto&) { ++walked; });
    auto first = cases::to_object(links[0]);
    CHECK(walked == 1000000 && first.heap().size() == walked && package->path_of(links.back()) == "links/1000000");
    const cases::owned::link* at = first.get();
    for (; walked; --walked) at = at->next;
    CHECK(at == first.get());
}

void fixed_text() {
    static_assert(*fixed::parse("10.5") * fixed::from_integer(2) == fixed::from_millionths(21000000));
    for (const char* text : {"0", "-3", "10.5", "0.000001", "-9223372036854.775808", "9223372036854.775807"}) {
        CHECK(fixed::parse(text)->to_string() == text);
    }
    CHECK(fixed::parse("+01.2500000000")->millionths() == 1250000);
    for (const char* text :
         {"", "-", ".", "1.2.3", "1e3", " 1", "0.0000001", "9223372036854.775808", "18446744073709551616"}) {
        CHECK(!fixed::parse(text));
    }
}

/// Prints whether each line of hex is UTF-8, at every distance from the edges of the blocks that are checked.
void utf8() {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        std::vector<std::uint8_t> sample;
        for (std::size_t i = 0; i < line.size(); i += 2)
            sample.push_back(static_cast<std::uint8_t>(std::stoi(line.substr(i, 2), nullptr, 16)));
        std::size_t valid = 0, tried = 0;
        for (const std::size_t before : {0u, 61u, 62u, 63u, 125u, 126u, 127u}) {
            for (const std::size_t after : {0u, 130u}) {
                std::vector<std::uint8_t> text(before + sample.size() + after, 'a');
                std::copy(sample.begin(), sample.end(), text.data() + before);
                const auto size = static_cast<std::uint32_t>(text.size()), split = size > 128 ? 128 : size;
                valid += polyglot::detail::is_utf8(text.data(), size, 0, split) &&
                         (split == size || polyglot::detail::is_utf8(text.data(), size, split, size));
                ++tried;
            }
        }
        std::putchar(valid == tried ? '1' : valid ? '?' : '0');
    }
}

}  // namespace

int main(int, char** arguments) {
    const std::map<std::string_view, void (*)()> all = {
        {"sources", sources}, {"refusals", refusals},     {"views", views},       {"lookups", lookups},
        {"objects", objects}, {"defaults", defaults},     {"visiting", visiting}, {"threads", threads},
        {"chain", chain},     {"fixed_text", fixed_text}, {"utf8", utf8},         {"verdict", verdict},
        {"updates", updates},
    };
    file = arguments[2];
    all.at(arguments[1])();
}
