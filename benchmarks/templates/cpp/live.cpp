// For each path and level on standard input, waits until that item has that level, and prints the package's checksum.
#define POLYGLOT_LIVE
#include <iostream>

#include "files.hpp"

int main(int, char** arguments) {
    using namespace std::chrono_literals;
    polyglot::live live(files::open(arguments[1]).value(), {.url = arguments[2]});
    const auto wait_until = [&](auto condition) {
        for (const auto end = std::chrono::steady_clock::now() + 120s; live.poll(), !condition();) {
            if (std::chrono::steady_clock::now() > end) std::exit(1);
            std::this_thread::sleep_for(500us);
        }
        std::cout << live->checksum() << std::endl;
        live.release_old();
    };
    wait_until([&] { return live.connected(); });
    std::string path;
    for (int level = 0; std::cin >> path >> level;) {
        wait_until([&] { return live->find<files::item>(path)->level == level; });
    }
}
