// With no argument this is the conformance driver. With the sample's folder, it prints saves and hashes.
#define main serve
#include "driver.hpp"
#undef main

#include "polyglot/replication.hpp"

namespace {

using bytes = std::vector<std::uint8_t>;

bytes content_of(const std::string& path) {
    bytes content(1 << 16);
    std::FILE* file = std::fopen(path.c_str(), "rb");
    content.resize(std::fread(content.data(), 1, content.size(), file));
    std::fclose(file);
    return content;
}

template <class T>
void print_save(const T& object) {
    const bytes save = *polyglot::to_bytes(object);
    for (const unsigned byte : save) std::printf("%02x", byte);
    std::puts("");
}

}  // namespace

int main(int count, char** arguments) {
    if (count == 1) return serve();
    const std::string folder = arguments[1] + std::string("/");
    const auto package = sample::open(folder + "main.pkg");
    print_save(sample::to_object(package->find<sample::values>("values")));
    print_save(*polyglot::from_bytes<sample::owned::containers>(content_of(folder + "containers.save")));
    const auto world = polyglot::model::make<sample::owned::world>();
    polyglot::model::replica replica(*world);
    for (const char* name : {"world.snapshot", "2.delta"}) replica.apply(content_of(folder + name)).raise();
    print_save(world);
    std::printf("%llu\n", static_cast<unsigned long long>(*polyglot::model::content_hash(*world)));
    return 0;
}
