// The Polyglot runtime for C++20. Generated headers include this file.
#ifndef POLYGLOT_RUNTIME_HPP
#define POLYGLOT_RUNTIME_HPP

// Rises whenever generated code and the runtime stop fitting each other.
#define POLYGLOT_RUNTIME_VERSION 1

// Generated code names deprecated fields, takes the offsets of inherited ones, and lets the schema choose its names.
#if defined(__GNUC__) || defined(__clang__)
#define POLYGLOT_BEGIN_GENERATED                                                                   \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"") \
    _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#define POLYGLOT_END_GENERATED _Pragma("GCC diagnostic pop")
#else
#define POLYGLOT_BEGIN_GENERATED __pragma(warning(push)) __pragma(warning(disable : 4458 4459 4996))
#define POLYGLOT_END_GENERATED __pragma(warning(pop))
#endif

// windows.h defines these, and some standard libraries either break on them or remove them.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include "convert.hpp"
#include "package.hpp"
#include "walk.hpp"

#pragma pop_macro("max")
#pragma pop_macro("min")

#endif
