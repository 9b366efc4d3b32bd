// From a path to its object and back, whether the path is listed or derived by a run.
#ifndef POLYGLOT_DETAIL_PATHS_HPP
#define POLYGLOT_DETAIL_PATHS_HPP

#include <string>

#include "lookup.hpp"

namespace polyglot::detail {

/// An integer of any of the schema's types.
struct integer {
    bool negative = false;
    u64 bits = 0;  ///< Two's complement.

    bool operator==(const integer&) const = default;
    bool operator<(const integer& other) const noexcept {
        return negative != other.negative ? negative : bits < other.bits;
    }
};

inline integer integer_at(const u8* at, const type_entry& type) noexcept {
    const u64 sign = is_signed(type.kind) ? u64{1} << (8 * type.size - 1) : 0;
    const u64 bits = type.size == 1   ? *at
                     : type.size == 2 ? *object_at<u16>(at)
                     : type.size == 4 ? *object_at<u32>(at)
                                      : *object_at<u64>(at);
    return {(bits & sign) != 0, (bits ^ sign) - sign};
}

/// Plain decimal has no `+`, no leading zero and no `-0`.
inline bool parse_plain_decimal(std::string_view text, integer& value) noexcept {
    value = {text.starts_with('-'), 0};
    text.remove_prefix(value.negative);
    if (text.empty() || (text.front() == '0' && (value.negative || text.size() > 1))) return false;
    const u64 limit = value.negative ? u64{1} << 63 : ~u64{0};
    for (const char letter : text) {
        const auto digit = static_cast<u64>(letter - '0');
        if (digit > 9 || value.bits > limit / 10 || value.bits * 10 > limit - digit) return false;
        value.bits = value.bits * 10 + digit;
    }
    if (value.negative) value.bits = 0 - value.bits;
    return true;
}

/// An element of the paths section.
struct listed_path {
    string path;
    non_null_ptr<u8> object;
};

/// An element of the runs section.
struct path_run {
    string prefix;
    non_null_ptr<u8> object;
    u32 count, first_number;
};

inline u32 position_of(const image& package, const u8* object) noexcept {
    return static_cast<u32>(object - package.data);
}

inline const field_entry& key_field(const schema_tables& schema, u32 struct_id) noexcept {
    return schema.fields[schema.indexes[schema.structs[struct_id].key].fields[0]];
}

/// The object, of this struct or a relative, whose key is spelt so. Null if there is none.
inline const u8* find_by_key_text(const image& package, u32 struct_id, std::string_view text) noexcept {
    const field_entry& field = key_field(*package.schema, struct_id);
    const type_entry& type = package.schema->types[field.type];
    const index_table& table = package.indexes[package.schema->structs[struct_id].key];
    if (type.kind == code::string) {
        return find_hashed(table, text,
                           [&](const u8* object) { return object_at<string>(object + field.offset)->view(); });
    }
    integer key;
    if (!table.count || !parse_plain_decimal(text, key)) return nullptr;
    const index_range<u8> entries(table);
    const auto key_at = [&](u32 i) { return integer_at(&entries[i] + field.offset, type); };
    const auto matches = [&](u64 i) { return i < table.count && key_at(static_cast<u32>(i)) == key; };
    u64 at = key.bits - key_at(0).bits;
    if (!matches(at)) at = bisect(0, table.count, [&](u32 i) { return key_at(i) < key; });
    return matches(at) ? &entries[static_cast<u32>(at)] : nullptr;
}

inline const u8* find_in_runs(const image& package, rows family, std::string_view path) noexcept {
    const path_run* runs = object_at<path_run>(package.data + package.runs.position);
    const auto start_of = [&](u32 i) { return position_of(package, runs[i].object); };
    const section* objects = &package.sections[family.first];
    const section& last = package.sections[family.end() - 1];
    u32 i = bisect(0, package.runs.count, [&](u32 run) { return start_of(run) < objects->position; });
    for (; i < package.runs.count && start_of(i) < last.position + last.size; ++i) {
        const path_run& run = runs[i];
        const std::size_t length = run.prefix.size();
        if (length > path.size() || !same_text(run.prefix, {path.data(), length})) continue;
        while (start_of(i) >= objects->position + objects->size) ++objects;
        const std::string_view rest(path.data() + length, path.size() - length);
        if (run.first_number == 0) {
            const u8* object = find_by_key_text(package, objects->id, rest);
            if (object && position_of(package, object) - start_of(i) < run.count * objects->stride) return object;
        } else if (integer number; parse_plain_decimal(rest, number) && number.bits - run.first_number < run.count) {
            return run.object + static_cast<u32>(number.bits - run.first_number) * objects->stride;
        }
    }
    return nullptr;
}

/// The object with this path, if it lies in one of these objects sections.
inline const u8* find_path(const image& package, rows family, std::string_view path) noexcept {
    if (!family.count) return nullptr;
    const auto path_of_element = [](const u8* element) { return object_at<listed_path>(element)->path.view(); };
    const u8* element = find_hashed(package.path_table, path, path_of_element);
    if (!element) return find_in_runs(package, family, path);
    const u8* object = object_at<listed_path>(element)->object;
    const section &first = package.sections[family.first], &last = package.sections[family.end() - 1];
    return position_of(package, object) - first.position < last.position + last.size - first.position ? object
                                                                                                      : nullptr;
}

/// Empty unless the address is that of an object in one of these objects sections.
inline std::string path_at(const image& package, rows family, const void* address) {
    const std::uintptr_t distance =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(package.data);
    if (distance >= package.size) return {};
    const u8* object = bytes_at(address);
    const u32 position = position_of(package, object);
    const section* objects = package.section_at(family, position);
    if (!objects || (position - objects->position) % objects->stride) return {};

    const listed_path* paths = object_at<listed_path>(package.data + package.paths.position);
    const u32 listed = bisect(0, package.paths.count, [&](u32 i) { return paths[i].object.get() < object; });
    if (listed < package.paths.count && paths[listed].object.get() == object) return paths[listed].path.str();

    const path_run* runs = object_at<path_run>(package.data + package.runs.position);
    const path_run& run =
        runs[bisect(0, package.runs.count, [&](u32 i) { return runs[i].object.get() <= object; }) - 1];
    std::string path = run.prefix.str();
    if (run.first_number) {
        return path.append(
            std::to_string(run.first_number + (position - position_of(package, run.object)) / objects->stride));
    }
    const field_entry& field = key_field(*package.schema, objects->id);
    const type_entry& type = package.schema->types[field.type];
    if (type.kind == code::string) return path.append(object_at<string>(object + field.offset)->view());
    const integer key = integer_at(object + field.offset, type);
    return path.append(key.negative ? "-" : "").append(std::to_string(key.negative ? 0 - key.bits : key.bits));
}

}  // namespace polyglot::detail

#endif
