// Reads and checks a package's directory. It touches no section.
#ifndef POLYGLOT_DETAIL_DIRECTORY_HPP
#define POLYGLOT_DETAIL_DIRECTORY_HPP

#include "image.hpp"
#include "slots.hpp"

namespace polyglot::detail {

inline constexpr u32 directory_entry_size = 24;

/// Sets the type and size of a section's elements. False if its kind, id or slot make no sense.
inline bool describe_section(const schema_tables& schema, section& one) noexcept {
    const auto single = [&](u32 stride, u32 type) {
        one.stride = stride, one.type = type;
        return one.id == 0 && one.slot == 0;
    };
    const auto is_hash_id = [&] {
        return one.id == 0 || (one.id <= schema.indexes.size() && schema.indexes[one.id - 1].hashed);
    };
    constexpr u32 text_type = static_cast<u32>(code::string);
    switch (one.kind) {
        case section_kind::objects:
            if (one.id >= schema.structs.size()) return false;
            one.type = schema.structs[one.id].type, one.stride = schema.structs[one.id].size;
            return one.slot == 0;
        case section_kind::resources: return single(16, schema_tables::resource_type);
        case section_kind::paths: return single(path_layout::path_size, text_type);
        case section_kind::runs: return single(path_layout::run_size, text_type);
        case section_kind::imports: return single(import_size, schema_tables::import_type);
        case section_kind::pool: return one.type != none;  // Its owner came first and described it.
        case section_kind::sorted:
            one.stride = 4;
            return one.slot == 0 && one.id < schema.indexes.size() && !schema.indexes[one.id].hashed;
        case section_kind::hash_slots: one.stride = 4; return is_hash_id();
        case section_kind::hash_tags: one.stride = 1; return is_hash_id();
        case section_kind::text: return single(1, none);
    }
    return false;
}

inline const char* read_entries(image& package, u32 position, u32 count) {
    u64 end = position + u64{count} * directory_entry_size;
    if (end > package.size) return "the directory leaves the file";
    package.sections.reserve(count);
    for (u32 i = 0; i < count; ++i, position += directory_entry_size) {
        const auto word = [&](u32 n) { return package.u32_at(position + 4 * n); };
        const section one{static_cast<section_kind>(word(0)), word(1), word(2), word(3), word(4), word(5)};
        // Only pools may differ in nothing but their slot.
        const u32 slot_rank = one.kind == section_kind::pool ? one.slot : 0;
        if (i && !package.sections[i - 1].precedes(one.kind, one.id, slot_rank)) return "the directory is out of order";
        if (one.position != end) return "a section is misplaced";
        end = align_up(end + one.size, 8);
        package.sections.add(one);
    }
    return end == package.size ? nullptr : "the sections do not fill the file";
}

inline const char* describe_sections(image& package) {
    const schema_tables& schema = *package.schema;
    list<slot> found;
    for (section& one : package.sections) {
        if (!describe_section(schema, one)) return "a section is of no known kind, or has no owner";
        if (u64{one.count} * one.stride != one.size) return "a section has the wrong size";
        if (one.count == 0 && one.kind != section_kind::sorted) return "a section is empty";
        if (one.depth > limits::pool_depth) return "arrays are nested too deeply";
        if (one.type == none) continue;
        found.clear();
        add_slots(schema, one.type, 0, found);
        for (const slot& place : found) {
            const type_entry& type = schema.types[place.type];
            if (section* pool = is_array_span(type.kind) ? package.pool_of(one, place.offset) : nullptr) {
                pool->type = type.item, pool->stride = schema.types[type.item].size, pool->depth = one.depth + 1;
            }
        }
    }
    return nullptr;
}

/// `covered` is how many elements the table is for.
inline const char* read_hash_table(const image& package, u32 id, u32 covered, index_table& table) noexcept {
    const section& pointers = package.find(section_kind::hash_slots, id);
    const section& tags = package.find(section_kind::hash_tags, id);
    if (pointers.count != tags.count || pointers.slot != tags.slot) return "a hash table's slots and tags do not match";
    if ((pointers.count == 0) != (covered == 0)) return "a hash table is missing, or has nothing to hold";
    if (covered == 0) return nullptr;
    if (pointers.slot == 0 || u64{pointers.slot} + hash_tail > pointers.count) return "a hash table has the wrong size";
    table = {package.data + pointers.position, package.data + tags.position, pointers.count, 0, pointers.slot};
    return nullptr;
}

inline const char* read_indexes(image& package) {
    const schema_tables& schema = *package.schema;
    const rows objects = package.object_sections();
    list<u32> objects_before(objects.count + 1, 0);
    for (u32 i = 0; i < objects.count; ++i) objects_before[i + 1] = objects_before[i] + package.sections[i].count;
    package.indexes = list<index_table>(schema.indexes.size(), {});
    for (u32 id = 0; id < schema.indexes.size(); ++id) {
        const rows family = package.family(schema.indexes[id].owner);
        const u32 covered = objects_before[family.end()] - objects_before[family.first];
        index_table& table = package.indexes[id];
        if (schema.indexes[id].hashed) {
            if (const char* fault = read_hash_table(package, id + 1, covered, table)) return fault;
        } else if (const section& sorted = package.find(section_kind::sorted, id); &sorted != &no_section) {
            if (sorted.count > covered) return "an index is too long";
            table = {package.data + sorted.position, nullptr, sorted.count};
        } else if (family.count > 1) {
            return "an index is missing";
        } else if (family.count == 1) {
            const section& only = package.sections[family.first];
            table = {package.data + only.position, nullptr, only.count, only.stride};
        }
    }
    return read_hash_table(package, 0, package.paths.count, package.path_table);
}

/// Returns the fault, or null.
inline const char* read_directory(image& package, u32 position, u32 count) {
    if (const char* fault = read_entries(package, position, count)) return fault;
    if (const char* fault = describe_sections(package)) return fault;
    package.resources = package.find(section_kind::resources);
    package.paths = package.find(section_kind::paths);
    package.runs = package.find(section_kind::runs);
    package.imports = package.find(section_kind::imports);
    package.text = package.find(section_kind::text);
    package.sections_before = list<u32>(package.schema->structs.size() + 1, 0);
    for (u32 id = 0, before = 0; id < package.sections_before.size(); ++id) {
        if (before < count && package.sections[before].precedes(section_kind::objects, id, 0)) ++before;
        package.sections_before[id] = before;
    }
    return read_indexes(package);
}

}  // namespace polyglot::detail

#endif
