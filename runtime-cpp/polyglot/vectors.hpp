// Vectors, rotations and colours. Views and objects share them.
#ifndef POLYGLOT_VECTORS_HPP
#define POLYGLOT_VECTORS_HPP

#include <cstdint>

namespace polyglot {

struct vec2 {
    float x = 0, y = 0;
    bool operator==(const vec2&) const = default;
};

struct vec3 {
    float x = 0, y = 0, z = 0;
    bool operator==(const vec3&) const = default;
};

struct vec4 {
    float x = 0, y = 0, z = 0, w = 0;
    bool operator==(const vec4&) const = default;
};

struct ivec2 {
    std::int32_t x = 0, y = 0;
    bool operator==(const ivec2&) const = default;
};

struct ivec3 {
    std::int32_t x = 0, y = 0, z = 0;
    bool operator==(const ivec3&) const = default;
};

struct quat {
    float x = 0, y = 0, z = 0, w = 1;
    bool operator==(const quat&) const = default;
};

struct color {
    float r = 0, g = 0, b = 0, a = 0;
    bool operator==(const color&) const = default;
};

}  // namespace polyglot

#endif
