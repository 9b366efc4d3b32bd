// A package's bytes, and where its sections lie. See docs/format.md.
#ifndef POLYGLOT_DETAIL_IMAGE_HPP
#define POLYGLOT_DETAIL_IMAGE_HPP

#include "schema.hpp"

namespace polyglot::detail {

enum class section_kind : u32 {
    objects = 1,
    resources,
    paths,
    runs,
    imports,
    pool,
    sorted,
    hash_slots,
    hash_tags,
    text
};

/// An entry of the directory, and what the schema says about its elements.
struct section {
    section_kind kind{};
    u32 id = 0, slot = 0, count = 0, position = 0, size = 0;
    u32 stride = 0;
    u32 type = none;  ///< Of an element. For paths, runs and imports, of the text that an element starts with.
    u32 depth = 0;    ///< Pools between it and its root, itself included.

    bool precedes(section_kind other_kind, u32 other_id, u32 other_slot) const noexcept {
        return kind != other_kind ? kind < other_kind : id != other_id ? id < other_id : slot < other_slot;
    }
};

/// Stands for a section that the package does not have.
inline constexpr section no_section{};

/// Offsets within the elements of the paths and runs sections. Both start with a text span.
namespace path_layout {
inline constexpr u32 object = 8, run_count = 12, run_first_number = 16, path_size = 12, run_size = 20;
}

inline constexpr u32 import_struct_id = 16, import_size = 20;
inline constexpr u32 hash_tail = 8;

/// A sorted index or a hash table, ready for lookups.
struct index_table {
    const u8* entries = nullptr;  ///< Pointers; or if `stride` is not 0, the objects themselves.
    const u8* tags = nullptr;
    u32 count = 0, stride = 0, buckets = 0;
};

struct image {
    const u8* data = nullptr;
    u32 size = 0;
    const schema_tables* schema = nullptr;
    list<section> sections;
    /// For each struct id and one more, how many objects sections have a lower id.
    list<u32> sections_before;
    list<index_table> indexes;
    index_table path_table;
    section resources, paths, runs, imports, text;

    /// The first section that does not precede this place in the directory.
    section* seek(section_kind kind, u32 id, u32 slot) const noexcept {
        return sections.begin() +
               bisect(0, sections.size(), [&](u32 i) { return sections[i].precedes(kind, id, slot); });
    }

    /// Whatever its slot.
    const section& find(section_kind kind, u32 id = 0) const noexcept {
        const section* found = seek(kind, id, 0);
        return found != sections.end() && found->kind == kind && found->id == id ? *found : no_section;
    }

    section* pool_of(const section& owner, u32 offset) const noexcept {
        const u32 id = static_cast<u32>(&owner - sections.begin());
        section* found = seek(section_kind::pool, id, offset);
        const bool exists = found != sections.end() && found->kind == section_kind::pool;
        return exists && found->id == id && found->slot == offset ? found : nullptr;
    }

    /// The objects sections of the structs with these ids, both included.
    rows sections_of(u32 first_id, u32 last_id) const noexcept {
        return {sections_before[first_id], sections_before[last_id + 1] - sections_before[first_id]};
    }
    rows family(u32 id) const noexcept { return sections_of(id, schema->structs[id].last_id); }
    rows object_sections() const noexcept { return {0, sections_before[schema->structs.size()]}; }

    u32 count_in(rows some) const noexcept {
        u32 total = 0;
        for (u32 i = some.first; i < some.end(); ++i) total += sections[i].count;
        return total;
    }

    /// The one among these sections that holds a position, if any.
    const section* section_at(rows some, u32 position) const noexcept {
        const u32 after = bisect(some.first, some.end(), [&](u32 i) { return sections[i].position <= position; });
        if (after == some.first) return nullptr;
        return position - sections[after - 1].position < sections[after - 1].size ? &sections[after - 1] : nullptr;
    }

    POLYGLOT_INLINE u32 u32_at(u32 position) const noexcept { return load<u32>(data + position); }

    /// Where a pointer aims. Positions are below 2^31, so a sum that wraps lands outside the package.
    POLYGLOT_INLINE u32 target_of(u32 pointer) const noexcept { return pointer + 1 + u32_at(pointer); }

    /// The text of a span that has been checked.
    POLYGLOT_INLINE std::string_view text_at(u32 span) const noexcept {
        return {object_at<char>(data + (span + u32_at(span))), u32_at(span + 4)};
    }
};

}  // namespace polyglot::detail

#endif
