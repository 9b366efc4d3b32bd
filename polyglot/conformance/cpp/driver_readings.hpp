// Prints values of either form as readings. See witness.py.
#ifndef POLYGLOT_DRIVER_READINGS_HPP
#define POLYGLOT_DRIVER_READINGS_HPP

#include "../polyglot/runtime.hpp"
#include "driver_io.hpp"

namespace polyglot::conformance {

/// Goes by each member's declared type, so a wrong type in the header gives a wrong reading.
template <class Session>
class basic_printer : public output {
public:
    explicit basic_printer(Session& session) : session_(session) {}

    template <class T>
    void item(const T& value) {
        next();
        print(value);
    }

    template <class... T>
    void items(const T&... values) {
        open();
        (item(values), ...);
        close();
    }

    template <class T>
    void print(const T& value) {
        if constexpr (std::is_enum_v<T>) {
            print(static_cast<std::underlying_type_t<T>>(value));
        } else if constexpr (std::is_floating_point_v<T>) {
            natural(std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value));
        } else if constexpr (std::is_signed_v<T>) {
            integer(value);
        } else if constexpr (std::is_unsigned_v<T>) {
            natural(value);
        } else if constexpr (detail::view_type<detail::view_of<T>>) {
            open(), print_fields(*this, value), close();
        } else if constexpr (std::is_pointer_v<T>) {
            value ? target(*value) : raw("null");
        } else if constexpr (requires { value.get(); }) {
            print(value.get());
        } else if constexpr (requires { value.has_value(); }) {
            value.has_value() ? print(*value) : raw("null");
        } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
            quoted(value);
        } else if constexpr (requires { value.sign(); }) {
            raw(value.to_string().c_str());
        } else {
            open();
            for (const auto& element : value) item(element);
            close();
        }
    }

    template <class Key, class Value>
    void print(const entry<Key, Value>& pair) {
        items(pair.key, pair.value);
    }
    template <class Key, class Value>
    void print(const std::pair<Key, Value>& pair) {
        items(pair.first, pair.second);
    }
    template <class Base>
    void print(const type<Base>& value) {
        quoted(value.name());
    }
    void print(const fixed& value) { integer(value.millionths()); }
    void print(const vec2& v) { items(v.x, v.y); }
    void print(const vec3& v) { items(v.x, v.y, v.z); }
    void print(const vec4& v) { items(v.x, v.y, v.z, v.w); }
    void print(const ivec2& v) { items(v.x, v.y); }
    void print(const ivec3& v) { items(v.x, v.y, v.z); }
    void print(const quat& v) { items(v.x, v.y, v.z, v.w); }
    void print(const color& v) { items(v.r, v.g, v.b, v.a); }
    void print(const curve_key& key) { items(key.time, key.value, key.tangent_in, key.tangent_out); }

private:
    template <class T>
    void target(const T& value) {
        if constexpr (detail::view_type<detail::view_of<T>>) {
            items(session_.path_of(value), type_of(value).name());
        } else {
            items(value.path, value.bytes.size(), detail::xxh64(value.bytes.data(), value.bytes.size()));
        }
    }

    Session& session_;
};

}  // namespace polyglot::conformance

#endif
