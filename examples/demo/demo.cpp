// Reads the example game's package.

#include <iostream>
#include <string_view>

#include "game.hpp"

int main(int argc, char** argv) {
    auto package = game::open(argc > 1 ? argv[1] : "main.pkg");
    if (!package) {
        std::cerr << package.error().message << '\n';
        return 1;
    }
    const game::weapon* sword = package->find<game::weapon>("items/sword");
    if (!sword) return 1;

    std::string_view title = sword->title;
    std::cout << title << ": level " << sword->level << ", damage " << sword->damage.to_string() << "\n  made of";
    for (const auto& part : sword->parts) std::cout << ' ' << std::string_view(part->id);
    std::cout << "\n  moves with power 55:";
    for (const auto& move : package->move_by_power(55)) std::cout << ' ' << move.id;
    std::cout << '\n';
}
