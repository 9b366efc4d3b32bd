// Which of a package's structs, fields and members are which of a reader's. See docs/updates-format.md.
#ifndef POLYGLOT_DETAIL_MATCHING_HPP
#define POLYGLOT_DETAIL_MATCHING_HPP

#include "ordering.hpp"

namespace polyglot::detail::updates {

/// A field or member of the reader's, and the package's match for it or `none`, as positions in their tables.
struct pairing {
    u32 wanted, stored;
};

/// How the values of one of the package's enums become those of one of the reader's.
struct enum_matching {
    const enum_entry* stored = nullptr;
    rows known;  ///< Pairings: an enum's by the stored value, the first member first.
    u32 fallback = none;
    bool is_identity = false;
};

inline std::string_view first_name(const schema_tables& schema, rows names) noexcept {
    return schema.names[names.first].text;
}

inline bool is_a(const schema_tables& schema, u32 id, u32 base) noexcept {
    return id >= base && id <= schema.structs[base].last_id;
}

/// A package's schema, `stored`, seen from a reader's, `wanted`.
class matching {
public:
    const schema_tables *stored = nullptr, *wanted = nullptr;
    /// What an object of each stored struct is read as, or `none`.
    list<u32> becomes;
    /// The match of each of the reader's structs, or `none`.
    list<u32> stored_structs;
    /// What `fields` and `members` refer to. It grows with each new pair that they are asked for.
    list<pairing> pairings;

    void start(const schema_tables& from, const schema_tables& to) {
        stored = &from, wanted = &to;
        list<rows> old_names, new_names;
        for (const struct_entry& one : from.structs) old_names.add(one.names);
        for (const struct_entry& one : to.structs) new_names.add(one.names);
        stored_structs = match(old_names, new_names);
        structs_ = list<u32>(from.structs.size(), none);
        for (u32 id = 0; id < stored_structs.size(); ++id) {
            if (stored_structs[id] != none) structs_[stored_structs[id]] = id;
        }
        for (u32 id = 0; id < structs_.size(); ++id) {
            const u32 base = from.structs[id].base;
            becomes.add(structs_[id] != none || base == none ? structs_[id] : becomes[base]);
        }
        latest_ = list<u32>(from.structs.size() + from.enums.size(), none);
    }

    /// A pairing for each of the reader's fields, in order of offset.
    rows fields(u32 old_id, u32 new_id) {
        if (const enum_matching* kept = recall(old_id, new_id)) return kept->known;
        list<u32> old_fields, new_fields;
        list<rows> old_names, new_names;
        add_fields(*stored, old_id, old_fields, old_names);
        add_fields(*wanted, new_id, new_fields, new_names);
        const list<u32> found = match(old_names, new_names);
        list<u64> by_offset;
        for (u32 i = 0; i < found.size(); ++i) by_offset.add(u64{wanted->fields[new_fields[i]].offset} << 32 | i);
        by_offset.sort();
        const rows made{pairings.size(), found.size()};
        for (const u64 packed : by_offset) {
            const auto i = static_cast<u32>(packed);
            pairings.add({new_fields[i], found[i] == none ? none : old_fields[found[i]]});
        }
        return remember(old_id, new_id, {nullptr, made}).known;
    }

    enum_matching members(u32 old_id, u32 new_id) {
        const u32 key = stored->structs.size() + old_id;
        if (const enum_matching* kept = recall(key, new_id)) return *kept;
        const enum_entry &from = stored->enums[old_id], &to = wanted->enums[new_id];
        list<rows> old_names, new_names;
        for (u32 i = from.members.first; i < from.members.end(); ++i) old_names.add(stored->members[i].names);
        for (u32 i = to.members.first; i < to.members.end(); ++i) new_names.add(wanted->members[i].names);
        const list<u32> found = match(old_names, new_names);
        list<u32> matches(from.members.count, none), order;
        for (u32 i = 0; i < found.size(); ++i) {
            if (found[i] != none) matches[found[i]] = to.members.first + i;
        }
        list<u64> values;
        for (u32 i = 0; i < matches.size(); ++i) {
            if (matches[i] != none) order.add(i), values.add(stored->members[from.members.first + i].value);
        }
        sort_by_keys(order, values);
        enum_matching made{&from, {pairings.size(), order.size()}};
        for (const u32 i : order) pairings.add({matches[i], from.members.first + i});
        if (from.fallback != none) made.fallback = matches[from.fallback];
        if (to.fallback != none) made.fallback = to.members.first + to.fallback;
        made.is_identity = from.integer == to.integer && from.is_flags == to.is_flags && keeps_every_value(made);
        return remember(key, new_id, made);
    }

    /// False if the reader has no member for the value.
    bool convert(const enum_matching& members, u64& value) const noexcept {
        const auto old_value = [&](u32 i) { return stored->members[pairings[i].stored].value; };
        const auto new_value = [&](u32 i) { return wanted->members[pairings[i].wanted].value; };
        u64 result = 0, covered = 0;
        if (members.stored->is_flags) {
            for (u32 i = members.known.first; i < members.known.end(); ++i) {
                if ((value & old_value(i)) == old_value(i)) covered |= old_value(i), result |= new_value(i);
            }
            if (covered == value) return value = result, true;
        } else {
            const u32 i = bisect(members.known.first, members.known.end(), [&](u32 n) { return old_value(n) < value; });
            if (i < members.known.end() && old_value(i) == value) return value = new_value(i), true;
        }
        if (members.fallback == none) return false;
        value = result | wanted->members[members.fallback].value;
        return true;
    }

    /// Whether a value's bytes can simply be copied.
    bool is_stored_alike(const type_entry& from, const type_entry& to) {
        if (from.kind != to.kind || from.size != to.size) return false;
        if (from.kind == code::enumeration) return members(from.id, to.id).is_identity;
        if (from.kind == code::optional || from.kind == code::fixed_array) {
            return is_stored_alike(stored->types[from.item], wanted->types[to.item]);
        }
        return from.kind <= code::color && !is_text(from.kind);
    }

    /// Whether a value of one type can ever be one of the other. Containers are not looked into.
    bool can_convert(const type_entry& from, const type_entry& to) const noexcept {
        const code a = from.kind, b = to.kind;
        if (a == code::structure && b == a) {
            for (u32 id = from.id; id != none; id = stored->structs[id].base) {
                if (structs_[id] != none && is_a(*wanted, to.id, structs_[id])) return true;
            }
            return false;
        }
        if (a == code::enumeration && b == a) return stored->enums[from.id].is_flags == wanted->enums[to.id].is_flags;
        if (is_text(a) && is_text(b)) return (a == code::json) == (b == code::json);
        const auto is_number = [](code kind) {
            return (kind >= code::int8 && kind <= code::fixed) || kind == code::bigint;
        };
        const auto is_array = [](code kind) { return kind == code::array || kind == code::fixed_array; };
        return a == b || (is_integer(a) && is_number(b)) || (is_number(a) && is_integer(b)) ||
               (is_float(a) && is_float(b)) || (is_array(a) && is_array(b)) || (is_pointer(a) && is_pointer(b));
    }

private:
    /// A pair that has been matched. Those of one stored struct or enum form a chain.
    struct memo {
        u32 wanted, earlier;
        enum_matching result;
    };

    const enum_matching* recall(u32 key, u32 new_id) const noexcept {
        for (u32 at = latest_[key]; at != none; at = memos_[at].earlier) {
            if (memos_[at].wanted == new_id) return &memos_[at].result;
        }
        return nullptr;
    }

    enum_matching remember(u32 key, u32 new_id, const enum_matching& result) {
        latest_[key] = memos_.add({new_id, latest_[key], result});
        return result;
    }

    bool keeps_every_value(const enum_matching& members) const noexcept {
        u64 single_bits = 0;
        for (u32 i = members.known.first; i < members.known.end(); ++i) {
            const u64 value = stored->members[pairings[i].stored].value;
            if (value != wanted->members[pairings[i].wanted].value) return false;
            if (std::has_single_bit(value)) single_bits |= value;
        }
        const enum_entry& from = *members.stored;
        return from.is_flags ? single_bits == from.mask : members.known.count == from.members.count;
    }

    /// The base's come first.
    static void add_fields(const schema_tables& schema, u32 id, list<u32>& fields, list<rows>& names) {
        const struct_entry& declared = schema.structs[id];
        if (declared.base != none) add_fields(schema, declared.base, fields, names);
        for (u32 i = declared.fields.first; i < declared.fields.end(); ++i) {
            fields.add(i), names.add(schema.fields[i].names);
        }
    }

    /// For each of the reader's items, the position of its match among the package's, or `none`.
    list<u32> match(const list<rows>& old_names, const list<rows>& new_names) const {
        list<u32> found(new_names.size(), none);
        list<u8> taken(old_names.size(), 0);
        u32 matched = 0;
        for (const bool with_aliases : {false, true}) {
            if (matched == found.size() || matched == taken.size()) break;
            const auto end_of = [&](rows names) { return with_aliases ? names.end() : names.first + 1; };
            list<text_key> spellings;
            for (u32 item = 0; item < taken.size(); ++item) {
                for (u32 i = old_names[item].first; !taken[item] && i < end_of(old_names[item]); ++i) {
                    spellings.add({stored->names[i].text, item, collation::identifier});
                }
            }
            spellings.sort();
            for (u32 item = 0; item < found.size(); ++item) {
                if (found[item] != none) continue;
                for (u32 i = new_names[item].first; i < end_of(new_names[item]); ++i) {
                    const std::string_view text = wanted->names[i].text;
                    u32 at = first_not_below(spellings, {0, spellings.size()}, text);
                    for (; at < spellings.size() && spellings[at].row < found[item] && spellings[at].equals(text);
                         ++at) {
                        if (!taken[spellings[at].row]) found[item] = spellings[at].row;
                    }
                }
                if (found[item] != none) taken[found[item]] = true, ++matched;
            }
        }
        return found;
    }

    list<u32> structs_;  ///< The reader's match for each stored struct, or `none`.
    list<u32> latest_;   ///< For each stored struct, then each enum, the start of its chain.
    list<memo> memos_;
};

}  // namespace polyglot::detail::updates

#endif
