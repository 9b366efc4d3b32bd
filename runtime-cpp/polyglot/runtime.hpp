// The Polyglot runtime for C++20. Generated headers include this file.
#ifndef POLYGLOT_RUNTIME_HPP
#define POLYGLOT_RUNTIME_HPP

// Rises whenever generated code and the runtime stop fitting each other.
#define POLYGLOT_RUNTIME_VERSION 1

// The runtime handles deprecated types like any other. Generated code also takes the offsets of inherited fields, and
// lets the schema choose its names.
// clang-format off
#if defined(__GNUC__) || defined(__clang__)
#define POLYGLOT_ALLOW_DEPRECATED \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define POLYGLOT_BEGIN_GENERATED POLYGLOT_ALLOW_DEPRECATED \
    _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#define POLYGLOT_RESTORE_WARNINGS _Pragma("GCC diagnostic pop")
#else
#define POLYGLOT_ALLOW_DEPRECATED __pragma(warning(push)) __pragma(warning(disable : 4996))
#define POLYGLOT_BEGIN_GENERATED POLYGLOT_ALLOW_DEPRECATED __pragma(warning(disable : 4458 4459))
#define POLYGLOT_RESTORE_WARNINGS __pragma(warning(pop))
#endif
#define POLYGLOT_END_GENERATED POLYGLOT_RESTORE_WARNINGS
// clang-format on

// windows.h defines these, and some standard libraries either break on them or remove them.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

POLYGLOT_ALLOW_DEPRECATED
#include "convert.hpp"
#include "package.hpp"
#include "walk.hpp"
POLYGLOT_RESTORE_WARNINGS

#pragma pop_macro("max")
#pragma pop_macro("min")

#endif
