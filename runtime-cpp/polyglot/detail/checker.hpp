// Checks the sections of a package by its own schema, so that no later read can leave the buffer.
#ifndef POLYGLOT_DETAIL_CHECKER_HPP
#define POLYGLOT_DETAIL_CHECKER_HPP

#include "../text.hpp"
#include "check_paths.hpp"
#include "check_pointers.hpp"
#include "slots.hpp"
#include "utf8.hpp"
#include "xxh64.hpp"

namespace polyglot::detail {

/// Each step returns the fault, or null.
class checker {
public:
    /// The directory must have been read. The checksum is advanced along the way, so the file is fetched only once.
    checker(const image& package, running_hash& checksum) noexcept
        : package_(package), schema_(*package.schema), checksum_(checksum) {}

    const char* check_all() { return check_sections(true, true); }
    /// Everything but the sorted indexes and hash tables.
    const char* check_content() { return check_sections(true, false); }
    const char* check_indexes() { return check_sections(false, true); }

private:
    /// Elements are checked slot by slot, in blocks that stay in the processor's nearest cache.
    static constexpr u32 block_size = 16384;

    /// A slot of the section at hand.
    struct progress {
        const section* pool;
        u64 used;
    };

    struct map_slot {
        const section* owner;
        const section* pool;
    };

    const char* check_sections(bool content, bool indexes) {
        for (const section& one : package_.sections) {
            const bool is_index = one.kind >= section_kind::sorted && one.kind <= section_kind::hash_tags;
            if (const char* fault = (is_index ? indexes : content) ? check_section(one) : nullptr) return fault;
        }
        if (!content) return nullptr;
        // Keys are compared last: by now they are inside the package, and their total length is bounded.
        for (const map_slot& map : maps_) {
            if (!have_rising_keys(map)) return "a map's keys are out of order";
        }
        return check_paths(package_);
    }

    const char* check_section(const section& one) {
        switch (one.kind) {
            case section_kind::imports:
                return are_of_known_structs(one) ? check_elements(one) : "an import has no type";
            case section_kind::resources:
                for (u32 row = 0; row < one.count; ++row) {
                    if (!load<u32>(package_.data + one.position + row * one.stride + 4)) return "a resource has no path";
                }
                return check_elements(one);
            case section_kind::sorted: return check_sorted(one);
            case section_kind::hash_slots: return check_hash_table(one);
            case section_kind::hash_tags: return nullptr;
            case section_kind::text: return check_text(one);
            default: return check_elements(one);
        }
    }

    bool are_of_known_structs(const section& imports) const noexcept {
        return schema_.structs.size() &&
               is_within<u32>(whole(imports, import_struct_id), 0, schema_.structs.size() - 1);
    }

    const char* check_text(const section& text) noexcept {
        const u8* bytes = package_.data + text.position;
        for (u32 start = 0; start < text.size; start += block_size) {
            const u32 stop = text.size - start < block_size ? text.size : start + block_size;
            checksum_.advance_to(bytes + stop);
            if (!is_utf8(bytes, text.size, start, stop)) return "its text is not UTF-8";
        }
        return nullptr;
    }

    column whole(const section& one, u32 offset = 0) const noexcept {
        return {package_.data, one.position + offset, one.position + one.size, one.stride};
    }

    const char* check_elements(const section& one) {
        slots_.clear();
        progress_.clear();
        add_slots(schema_, one.type, 0, slots_);
        if (!slots_.size()) return nullptr;
        for (const slot& place : slots_) {
            const code kind = schema_.types[place.type].kind;
            const section* pool = is_array_span(kind) ? package_.pool_of(one, place.offset) : nullptr;
            progress_.add({pool ? pool : &no_section, 0});
            if (pool && kind == code::map) maps_.add({&one, pool});
        }
        const u32 step = (block_size / one.stride / 8 + 1) * 8 * one.stride, end = one.position + one.size;
        for (u32 first = one.position; first < end; first += step) {
            const u32 stop = end - first < step ? end : first + step;
            checksum_.advance_to(package_.data + stop);
            for (u32 i = 0; i < slots_.size(); ++i) {
                const column values{package_.data, first + slots_[i].offset, stop, one.stride};
                if (const char* fault = check_column(values, schema_.types[slots_[i].type], progress_[i])) return fault;
            }
        }
        for (const progress& state : progress_) {
            if (state.used != state.pool->count) return "arrays do not cover their pool";
        }
        return text_used_ > limits::text_use(package_.size) ? "its strings add up to too much text" : nullptr;
    }

    const char* check_column(column values, const type_entry& type, progress& state) {
        if (is_text(type.kind))
            return are_text_spans(values, package_.text, text_used_) ? nullptr : "a string is misplaced";
        if (is_array_span(type.kind)) {
            const auto are_spans = type.kind == code::boxed ? are_array_spans<true> : are_array_spans<false>;
            return are_spans(values, *state.pool, state.used) ? nullptr : "an array is misplaced";
        }
        if (is_pointer(type.kind)) {
            const bool nullable = type.kind == code::pointer;
            const bool good = package_.imports.count ? aim_at_family_or_import(values, nullable, type.id)
                                                     : aim_at_family(values, nullable, type.id);
            return good ? nullptr : "a pointer has no fit target";
        }
        if (type.kind == code::file) {
            return aim_at_section(values, true, package_.resources) ? nullptr : "a file is misplaced";
        }
        if (type.kind == code::enumeration) {
            const auto are_valid = type.size == 1   ? are_members<u8>
                                   : type.size == 2 ? are_members<u16>
                                   : type.size == 4 ? are_members<u32>
                                                    : are_members<u64>;
            return are_valid(values, schema_, schema_.enums[type.id]) ? nullptr : "an enum has an unknown value";
        }
        if (type.kind == code::boolean) return has_only_bits<u8>(values, 1) ? nullptr : "a bool is neither 0 nor 1";
        const u32 last_id = type.kind == code::subtype ? schema_.structs[type.id].last_id : type.id;
        return is_within<u16>(values, type.id, last_id) ? nullptr : "a type tag is wrong";
    }

    bool aim_at_family(column pointers, bool nullable, u32 id) {
        const rows family = package_.family(id);
        if (family.count > 1) return starts_.aim_at(package_, pointers, nullable, family);
        return aim_at_section(pointers, nullable, family.count ? package_.sections[family.first] : no_section);
    }

    bool aim_at_family_or_import(column pointers, bool nullable, u32 id) {
        for (std::size_t at = pointers.first; at < pointers.end; at += pointers.stride) {
            const column one{pointers.data, at, at + 1, 1};
            if (aim_at_family(one, nullable, id)) continue;
            if (!aim_at_section(one, false, package_.imports)) return false;
            const u32 imported = package_.u32_at(package_.target_of(static_cast<u32>(at)) + import_struct_id);
            if (imported < id || imported > schema_.structs[id].last_id) return false;
        }
        return true;
    }

    const char* check_sorted(const section& one) {
        return aim_at_family(whole(one), false, schema_.indexes[one.id].owner) ? nullptr : "an index has a bad entry";
    }

    const char* check_hash_table(const section& one) {
        const u32 owner = one.id ? schema_.indexes[one.id - 1].owner : none;
        const index_table& table = one.id ? package_.indexes[one.id - 1] : package_.path_table;
        if (!(one.id ? aim_at_family(whole(one), true, owner) : aim_at_section(whole(one), true, package_.paths))) {
            return "a hash table has a bad entry";
        }
        u32 bad = 0, full = 0;
        const auto tally = [&](std::size_t i) {
            const u32 filled = load<u32>(table.entries + 4 * i) != 0;
            bad |= filled ^ u32{table.tags[i] != 0};
            full += filled;
        };
        // Compilers vectorise an inner loop of fixed length at lower optimisation levels than any other.
        std::size_t done = 0;
        for (; done + 64 <= table.count; done += 64) {
            for (std::size_t i = 0; i < 64; ++i) tally(done + i);
        }
        for (; done < table.count; ++done) tally(done);
        if (bad || load<u64>(table.tags + table.count - hash_tail)) return "a hash table has a wrong tag";
        const u32 covered = one.id ? package_.count_in(package_.family(owner)) : package_.paths.count;
        return full == covered ? nullptr : "a hash table is incomplete";
    }

    template <class Less>
    bool keys_rise(const map_slot& map, Less less) const noexcept {
        const u32 end = map.owner->position + map.owner->size, stride = map.pool->stride;
        for (u32 at = map.owner->position + map.pool->slot; at < end; at += map.owner->stride) {
            u32 key = at + package_.u32_at(at);
            for (u32 left = package_.u32_at(at + 4); left > 1; --left, key += stride) {
                if (!less(key, key + stride)) return false;
            }
        }
        return true;
    }

    bool have_rising_keys(const map_slot& map) const noexcept {
        const type_entry& key = schema_.types[schema_.types[map.pool->type].key];
        if (key.kind == code::string) {
            return keys_rise(map, [&](u32 a, u32 b) { return package_.text_at(a).compare(package_.text_at(b)) < 0; });
        }
        if (key.kind == code::name) {
            return keys_rise(map,
                             [&](u32 a, u32 b) { return compare_names(package_.text_at(a), package_.text_at(b)) < 0; });
        }
        // With its sign bit flipped, a signed number sorts as an unsigned one.
        const code integer = key.kind == code::enumeration ? schema_.enums[key.id].integer : key.kind;
        const u64 flip = is_signed(integer) ? u64{1} << (8 * key.size - 1) : 0;
        const auto rank = [&](u32 at) { return load_unsigned(package_.data + at, key.size) ^ flip; };
        return keys_rise(map, [&](u32 a, u32 b) { return rank(a) < rank(b); });
    }

    const image& package_;
    const schema_tables& schema_;
    running_hash& checksum_;
    object_starts starts_;
    u64 text_used_ = 0;
    list<slot> slots_;
    list<progress> progress_;
    list<map_slot> maps_;
};

}  // namespace polyglot::detail

#endif
