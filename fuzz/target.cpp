// The libFuzzer program. engine.py sets the variables that it reads.
#include <fstream>
#include <iterator>
#include <random>

#include "polyglot/replication.hpp"
#include "polyglot/stored.hpp"
#include "reading.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace fuzz {
namespace {

namespace detail = polyglot::detail;
namespace header = detail::header;
namespace model = polyglot::model;
using bytes = std::vector<std::uint8_t>;
using sample::owned::world;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

const std::string target = variable("FUZZ_TARGET"), files = variable("FUZZ_FILES") + "/", kept = variable("FUZZ_KEPT");
const std::uint64_t keep_every = std::strtoull(variable("FUZZ_KEEP_EVERY").c_str(), nullptr, 10);

bytes file(const char* name) {
    std::ifstream stream(files + name, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
}

const bytes common = file("common.pkg"), snapshot = file("world.snapshot");
const polyglot::stored_package stored_common = *polyglot::stored_package::open(common),
                               stored_level = *polyglot::stored_package::open(file("level.pkg"));

template <class T>
void put(bytes& input, std::size_t position, T value) {
    std::memcpy(&input[position], &value, sizeof value);
}

// The seals make right what would stop nearly every mutant before its structure is looked at.

void seal_header(bytes& input) {
    put(input, header::file_size, static_cast<std::uint32_t>(input.size()));
    put(input, header::checksum, detail::xxh64(&input[header::checked_from], input.size() - header::checked_from));
}

void seal_package(bytes& input) {
    if (input.size() < header::size) return;
    const std::size_t schema = detail::load<std::uint32_t>(&input[header::schema_size]);
    if (schema <= input.size() - header::size) {
        put(input, header::fingerprint, detail::xxh64(input.data() + header::size, schema));
    }
    seal_header(input);
}

/// Only a trial tells the checksum of the result. This needs -fno-access-control.
void seal_patch(bytes& input) {
    using detail::updates::patcher;
    if (input.size() < header::size) return;
    static const auto base = sample::open(common);
    seal_header(input);
    patcher trial(base->image_, {input.data(), input.size()});
    if (!(trial.read_header() && trial.read_steps() && trial.lay_out() && trial.fill() && trial.fix())) return;
    trial.finish();
    const detail::storage& result = trial.bytes_;
    put(input, patcher::result_checksum,
        detail::xxh64(result.data() + header::checked_from, result.size() - header::checked_from));
    seal_header(input);
}

void seal_document(bytes& input) {
    if (input.size() >= 8) put(input, input.size() - 8, detail::xxh64(input.data(), input.size() - 8));
}

// Each of these says whether the input was accepted.

bool opens(polyglot::source package, polyglot::open_options options = {}) {
    const auto opened = sample::open(std::move(package), std::move(options));
    if (opened) read_all(*opened, sample::schema::types());
    return static_cast<bool>(opened);
}

template <class T>
bool loads_as(const bytes& save) {
    const auto loaded = polyglot::from_bytes<T>(save);
    if (!loaded) return false;
    const auto first = polyglot::to_bytes(**loaded);
    require(static_cast<bool>(first), "what was loaded can be saved");
    const auto again = polyglot::from_bytes<T>(*first);
    require(again && *polyglot::to_bytes(**again) == *first, "a save loads as it was saved");
    return true;
}

bool loads(const bytes& save) {
    return loads_as<world>(save) || loads_as<sample::owned::values>(save) || loads_as<sample::owned::containers>(save);
}

bool applies(const bytes& message) {
    static model::ref<world> tree;
    static std::optional<model::replica> replica;
    static std::uint64_t start;
    if (!replica) {
        tree = model::make<world>();
        replica.emplace(*tree).apply(snapshot).raise();
        start = *model::content_hash(*tree);
    }
    const bool applied = static_cast<bool>(replica->apply(message));
    const std::uint64_t hash = *model::content_hash(*tree);
    require(applied || hash == start, "a refused message changes nothing");
    if (!applied) return false;
    const auto copy = polyglot::from_bytes<world>(*polyglot::to_bytes(tree));
    require(copy && *model::content_hash(**copy) == hash, "a kept hash is that of the content");
    replica.reset();
    return true;
}

bool seal_and_try(bytes& input) {
    const std::span borrowed(input);
    if (target == "save") return seal_document(input), loads(input);
    if (target == "delta") return seal_document(input), applies(input);
    if (target == "patch") return seal_patch(input), opens(stored_common, {.patches = {borrowed}});
    seal_package(input);
    if (target == "dependent") return opens(borrowed, {.dependencies = {stored_common}});
    if (target == "dependency") return opens(stored_level, {.dependencies = {borrowed}});
    return opens(borrowed);
}

/// Where a package's directory starts. A change before that makes it a package of another schema.
std::size_t after_schema(const std::uint8_t* data, std::size_t size) {
    if (size < header::size) return 0;
    const std::size_t end = header::size + detail::load<std::uint32_t>(data + header::schema_size);
    return end < size ? end : 0;
}

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace fuzz;
    static std::uint64_t tried[2];
    bytes input(data, data + size);
    const bool accepted = seal_and_try(input);
    // Counting the two kinds apart keeps the rare one in the stream.
    if (const std::uint64_t number = tried[accepted]++; keep_every && number % keep_every == 0) {
        std::ofstream(kept + (accepted ? "-accepted-" : "-refused-") + std::to_string(number), std::ios::binary)
            .write(reinterpret_cast<const char*>(input.data()), static_cast<std::streamsize>(size));
    }
    return 0;
}

/// A package that grows or shrinks fails on its directory, so most changes to one are made in place.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    using namespace fuzz;
    std::minstd_rand random(seed);
    const bool is_package = size > header::size && data[4] == 'T';
    if (size < 16 || random() % (is_package ? 16 : 2) == 0) return LLVMFuzzerMutate(data, size, room);
    const bool keeps_schema = is_package && (target == "package" || random() % 2);
    const std::size_t first = keeps_schema ? after_schema(data, size) : 0, at = first + random() % (size - first);
    if (const std::size_t word = at / 4 * 4; is_package && word + 4 <= size && random() % 2) {
        // A small step takes an offset to a neighbouring element.
        const auto step = static_cast<std::uint32_t>(random() % 9 - 4) << random() % 5;
        const std::uint32_t moved = detail::load<std::uint32_t>(data + word) + step;
        std::memcpy(data + word, &moved, 4);
    } else {
        const std::size_t window = std::min<std::size_t>(std::size_t{1} << random() % 6, size - at);
        LLVMFuzzerMutate(data + at, window, window);
    }
    return size;
}
