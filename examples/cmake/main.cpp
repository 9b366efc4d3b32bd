#include <iostream>

#include "game.hpp"

int main() {
    auto package = game::open(PACKAGE_DIR "/main.pkg");
    if (!package) {
        std::cerr << package.error().message << '\n';
        return 1;
    }
    for (const game::hero& hero : package->all<game::hero>()) {
        std::cout << hero.name << ", level " << int{hero.level} << ", holds " << hero.weapon->title << '\n';
    }
}
