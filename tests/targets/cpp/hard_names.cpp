// Uses schemas/hard-names where well-known macros are defined, and sees that they stay so.
#ifdef _WIN32
#include <windows.h>
#else
#define near
#define far
#define ERROR 0
#define DELETE 0x10000L
#define IN
#define OUT
#define interface struct
#define GetObject GetObjectW
#endif
#include <cassert>
#include <cmath>
#include <cstdio>

#define small char
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

#include "game_system.hpp"

namespace names = game::system;

template <class T>
bool same_bits(const T& a, const T& b) {
    return std::memcmp(&a, &b, sizeof a) == 0;
}

int main(int, char** arguments) {
    static_assert(min(1, 2) == 1 && max(1, 2) == 2 && ERROR == 0);
    static_assert(polyglot::name_of(names::status::delete_) == "DELETE" &&
                  polyglot::name_of(names::status::eof) == "EOF");
    const auto package = names::open(arguments[1]);

    const names::macros& macros = package->all<names::macros>()[0];
    std::printf("%d %d %d %d\n", macros.min_, macros.near_, macros.errno_, macros.null);
    const names::item* item = package->find<names::item>("items/item");
    std::printf("%d %s\n", item->item_, item->texture->texture_.c_str());

    // These objects give no values, so the package holds the defaults.
    const names::owned::extremes fresh;
    const names::extremes& stored = package->all<names::extremes>()[0];
    const auto compare = [&](const char* field, auto in_view, auto in_object) {
        if (!same_bits(stored.*in_view, fresh.*in_object)) std::printf("%s differs\n", field);
    };
    polyglot::description<names::extremes>::fields<names::extremes, names::owned::extremes>(compare);
    const names::owned::quoting quoted;
    const auto converted = names::to_object(package->all<names::quoting>()[0]);
    assert(quoted.comment == converted->comment && quoted.backslash == converted->backslash);
    assert(quoted.quotes == converted->quotes && quoted.separator == converted->separator);
    assert(quoted.braces == converted->braces && quoted.wide == converted->wide);
}
