// An embedded schema as tables. See docs/format.md.
#ifndef POLYGLOT_DETAIL_SCHEMA_HPP
#define POLYGLOT_DETAIL_SCHEMA_HPP

#include <string_view>

#include "list.hpp"

namespace polyglot::detail {

namespace limits {
inline constexpr u32 package_size = 0x7FFF0000, schema_size = 1 << 24, structs = 65535, fields = 1 << 20,
                     struct_size = 1 << 20, type_depth = 16, struct_depth = 32, pool_depth = 64, index_fields = 8,
                     run_prefix = 255;

constexpr u64 text_use(u32 size) noexcept { return (u64{1} << 26) + u64{32} * size; }
}  // namespace limits

inline constexpr u32 none = 0xFFFFFFFF;

/// The codes of the embedded schema, then two that only these tables use.
enum class code : u8 {
    // clang-format off
    boolean, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64, fixed,
    string, name, loctext, asset, json,
    vec2, vec3, vec4, ivec2, ivec3, quat, color,
    bigint, curve, file,
    enumeration, structure, subtype, pointer, non_null_pointer, array, fixed_array, optional, map,
    // clang-format on
    boxed,  ///< An optional that is stored as an array.
    entry,  ///< One element of a map.
};

constexpr bool is_integer(code kind) noexcept { return kind >= code::int8 && kind <= code::uint64; }
constexpr bool is_signed(code kind) noexcept { return kind >= code::int8 && kind <= code::int64; }
constexpr bool is_float(code kind) noexcept { return kind == code::float32 || kind == code::float64; }
constexpr bool is_text(code kind) noexcept { return kind >= code::string && kind <= code::json; }
constexpr bool is_pointer(code kind) noexcept { return kind == code::pointer || kind == code::non_null_pointer; }
constexpr bool is_array_span(code kind) noexcept {
    return kind == code::array || kind == code::map || kind == code::boxed || kind == code::bigint ||
           kind == code::curve;
}

/// Types refer to each other by position in `schema_tables::types`, where a simple type's position is its code.
struct type_entry {
    code kind;
    u32 size = 0, align = 0;
    u32 id = none;    ///< Of the enum or struct.
    u32 item = none;  ///< What a container holds. For a map, its entry; for an entry, its value.
    u32 key = none;   ///< Of an entry.
    u32 length = 0;   ///< Of a fixed array.
};

/// Neighbouring rows of one table.
struct rows {
    u32 first = 0, count = 0;

    u32 end() const noexcept { return first + count; }
};

struct name_entry {
    std::string_view text;
    u64 hash;

    bool operator<(const name_entry& other) const noexcept {
        return hash != other.hash ? hash < other.hash : text.compare(other.text) < 0;
    }
};

struct member_entry {
    rows names;  ///< The name, then its aliases.
    u64 value;   ///< As an unsigned number of the enum's size.
};

struct enum_entry {
    rows names, members;
    rows values;  ///< The members' distinct values, rising.
    code integer;
    bool is_flags;
    u32 fallback;  ///< Among its members, or `none`.
    u64 mask;      ///< Every bit that a member has.
};

struct field_entry {
    rows names;
    u32 type, offset;
    bool deprecated, has_default;
    std::string_view default_bytes;
};

struct struct_entry {
    rows names;
    rows fields;  ///< Its own.
    u32 base;     ///< Or `none`.
    u32 last_id;  ///< Its subtypes are those with an id above its own, up to this one.
    u32 inherited_fields;
    u32 type;
    u32 key;  ///< The id of the key that it declares or inherits, or `none`.
    u32 size, align;
    bool tagged, deprecated;
};

enum class index_kind : u8 { key, unique, index };

struct index_entry {
    u32 owner;
    index_kind kind;
    bool hashed;
    u32 field_count;
    u32 fields[limits::index_fields];  ///< Positions in `schema_tables::fields`.
};

/// The names point into the encoded bytes, which must outlive the tables.
struct schema_tables {
    static constexpr u32 resource_type = static_cast<u32>(code::file) + 1, import_type = resource_type + 1;

    std::string_view encoded;
    u64 fingerprint = 0;
    rows groups;
    list<name_entry> names;
    list<type_entry> types;
    list<enum_entry> enums;
    list<member_entry> members;
    list<u64> values;
    list<struct_entry> structs;
    list<field_entry> fields;
    list<index_entry> indexes;

    const type_entry& simple(code kind) const noexcept { return types[static_cast<u32>(kind)]; }

    u32 value_offset(const type_entry& entry) const noexcept {
        return static_cast<u32>(align_up(types[entry.key].size, types[entry.item].align));
    }
};

}  // namespace polyglot::detail

#endif
