// Reads, writes and compares values by their shape.
#ifndef POLYGLOT_REFLECTION_VALUES_HPP
#define POLYGLOT_REFLECTION_VALUES_HPP

#include "info.hpp"

namespace polyglot::detail {

template <class T>
const T& as(const void* address) noexcept {
    return *static_cast<const T*>(address);
}
template <class T>
T& as(void* address) noexcept {
    return *static_cast<T*>(address);
}

inline const void* member_at(const void* object, const field_info& field) noexcept {
    return bytes_at(object) + field._offset;
}
inline void* member_at(void* object, const field_info& field) noexcept {
    return static_cast<u8*>(object) + field._offset;
}

constexpr bool is_vector(code kind) noexcept { return kind >= code::vec2 && kind <= code::color; }

inline u64 bits_of(const shape& form) noexcept { return all_bits >> (64 - 8 * form.size); }

/// Extends the sign of an integer or an enum.
inline u64 widened(const shape& form, u64 number) noexcept {
    return is_signed(form.integer) && number >> (8 * form.size - 1) ? number | ~bits_of(form) : number;
}

/// Where an integer's bytes lie within those of a u64. Objects are in the machine's byte order.
inline u8* low_bytes(u64& number, u32 size) noexcept {
    return reinterpret_cast<u8*>(&number) + (little_endian ? 0 : sizeof number - size);
}

inline u64 read_bits(const void* value, u32 size) noexcept {
    if constexpr (little_endian) return load_unsigned(bytes_at(value), size);
    u64 number = 0;
    std::memcpy(low_bytes(number, size), value, size);
    return number;
}

inline u64 read_integer(const shape& form, const void* value) noexcept {
    return widened(form, read_bits(value, form.size));
}

inline void write_integer(const shape& form, void* value, u64 number) noexcept {
    std::memcpy(value, low_bytes(number, form.size), form.size);
}

/// Whether a number, given as its sign and its two's complement, fits an integer type.
inline bool fits(const shape& form, bool negative, u64 number) noexcept {
    return widened(form, number & bits_of(form)) == number && negative == (is_signed(form.integer) && number >> 63);
}

inline std::string decimal(bool is_signed_number, u64 number) {
    return is_signed_number ? std::to_string(static_cast<std::int64_t>(number)) : std::to_string(number);
}

inline std::string_view read_text(const shape& form, const void* value) noexcept {
    return form.kind == code::name ? as<owned::name>(value).str() : as<std::string>(value);
}

inline void write_text(const shape& form, void* value, std::string_view text) {
    if (form.kind == code::name) {
        as<owned::name>(value) = text;
    } else {
        as<std::string>(value) = text;
    }
}

/// Floats are compared by their bits, and text by its bytes. It does not take pointers, which a model cannot hold.
inline bool same_value(const shape& form, const void* a, const void* b) {
    if (is_text(form.kind)) return read_text(form, a) == read_text(form, b);
    if (form.item) {
        elements other(*form.ops, b);
        for (const element one : elements(*form.ops, a)) {
            if (!(*other).item || !same_value(*form.item, one.item, (*other).item)) return false;
            if (form.key && !same_value(*form.key, one.key, (*other).key)) return false;
            ++other;
        }
        return !(*other).item;
    }
    switch (form.kind) {
        case code::structure:
            for (const field_info& field : form.structure->fields) {
                if (!same_value(*field._shape, member_at(a, field), member_at(b, field))) return false;
            }
            return true;
        case code::bigint: return as<owned::bigint>(a) == as<owned::bigint>(b);
        case code::curve: {
            const owned::curve &x = as<owned::curve>(a), &y = as<owned::curve>(b);
            return x.size() == y.size() &&
                   (x.empty() || !std::memcmp(x.data(), y.data(), x.size() * sizeof(curve_key)));
        }
        case code::file: {
            const owned::resource *x = as<owned::file>(a).get(), *y = as<owned::file>(b).get();
            return x == y || (x && y && x->path == y->path && x->bytes == y->bytes);
        }
        default: return !std::memcmp(a, b, form.size);
    }
}

}  // namespace polyglot::detail

#endif
