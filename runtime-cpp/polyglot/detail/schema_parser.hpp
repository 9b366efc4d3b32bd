// Reads an embedded schema into tables, and checks it so that nothing built on it can go out of bounds.
#ifndef POLYGLOT_DETAIL_SCHEMA_PARSER_HPP
#define POLYGLOT_DETAIL_SCHEMA_PARSER_HPP

#include "schema_layout.hpp"
#include "varint_reader.hpp"
#include "xxh64.hpp"

namespace polyglot::detail {

class schema_parser : varint_reader {
public:
    /// Returns the fault, or null.
    static const char* parse(std::string_view encoded, schema_tables& tables) {
        if (encoded.size() > limits::schema_size) return "it is too large";
        tables.encoded = encoded;
        tables.fingerprint = xxh64(encoded.data(), encoded.size());
        schema_parser parser(tables);
        parser.read_schema();
        return parser.fault_ ? parser.fault_ : lay_out(tables);
    }

private:
    explicit schema_parser(schema_tables& tables) noexcept : varint_reader(tables.encoded), out_(tables) {}

    rows texts() {
        const rows found{out_.names.size(), count()};
        for (u32 i = 0; i < found.count && !fault_; ++i) {
            const std::string_view text = blob();
            u32 bits = text.empty() ? 0x80 : 0;
            for (const char letter : text) bits |= static_cast<u8>(letter);
            need(bits < 0x80, "a name is empty or not ASCII");
            out_.names.add({text, xxh64(text.data(), text.size())});
        }
        return found;
    }

    rows names() {
        const rows found = texts();
        need(found.count > 0, "a name is missing");
        return found;
    }

    void note(rows declared) {
        if (!fault_) noted_.add(out_.names[declared.first]);
    }

    void need_noted_names_distinct() noexcept {
        noted_.sort();
        for (u32 i = 1; i < noted_.size(); ++i) need(noted_[i - 1] < noted_[i], "a name is repeated");
        noted_.clear();
    }

    void add_simple_types() {
        constexpr u8 sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 8, 8, 8, 8, 8, 8, 12, 16, 8, 12, 16, 16, 8, 8, 4};
        for (const u32 size : sizes) {
            const code kind = static_cast<code>(out_.types.size());
            out_.types.add({kind, size, kind <= code::fixed ? size : 4});
        }
        const auto position = [](code kind) { return static_cast<u32>(kind); };
        out_.types[position(code::bigint)].item = position(code::uint8);
        out_.types[position(code::curve)].item = position(code::vec4);
        // A resource is laid out like an entry: a path, then a span of bytes.
        out_.types.add({code::entry, 16, 4, none, position(code::bigint), position(code::string)});
        // And so is the start of an import: a path, then a package's name.
        out_.types.add({code::entry, 16, 4, none, position(code::string), position(code::string)});
    }

    void read_schema() {
        add_simple_types();
        out_.groups = texts();
        const u32 enum_count = count();
        struct_count_ = count();
        const u32 index_count = count();
        need(struct_count_ <= limits::structs, "it has too many structs");
        for (u32 id = 0; id < enum_count && !fault_; ++id) read_enum();
        for (u32 id = 0; id < struct_count_ && !fault_; ++id) read_struct(id);
        for (const enum_entry& declared : out_.enums) note(declared.names);
        for (const struct_entry& declared : out_.structs) note(declared.names);
        need_noted_names_distinct();
        for (u32 id = 0; id < index_count && !fault_; ++id) read_index(id);
        need(rest_.empty(), "bytes follow its end");
    }

    void read_enum() {
        enum_entry declared{};
        declared.names = names();
        declared.integer = static_cast<code>(below(static_cast<u32>(code::fixed) + 1));
        declared.is_flags = flag();
        declared.fallback = below(none) - 1;
        declared.members = {out_.members.size(), count()};
        need(is_integer(declared.integer) && declared.members.count > 0 &&
                 declared.fallback + 1 <= declared.members.count,
             "an enum is malformed");
        list<u64> values;
        for (u32 i = 0; i < declared.members.count && !fault_; ++i) {
            const member_entry member{names(), number()};
            need(member.value >> (8 * out_.simple(declared.integer).size - 1) < 2, "a number is out of range");
            note(member.names);
            out_.members.add(member);
            values.add(member.value);
            declared.mask |= member.value;
        }
        need_noted_names_distinct();
        values.sort();
        declared.values.first = out_.values.size();
        for (u32 i = 0; i < values.size(); ++i) {
            if (i == 0 || values[i] != values[i - 1]) out_.values.add(values[i]), ++declared.values.count;
        }
        out_.enums.add(declared);
    }

    void read_struct(u32 id) {
        struct_entry declared{};
        declared.names = names();
        declared.base = below(id + 1) - 1;
        declared.tagged = flag();
        declared.deprecated = flag();
        declared.size = below(limits::struct_size + 1);
        declared.align = below(9);
        need(std::has_single_bit(declared.align) && declared.size > 0 && declared.size % declared.align == 0,
             "a struct's size or alignment is wrong");
        declared.fields = {out_.fields.size(), count()};
        for (u32 i = 0; i < declared.fields.count && !fault_; ++i) {
            field_entry field{names(), read_type(0), below(declared.size), flag(), flag(), {}};
            if (field.has_default) field.default_bytes = blob();
            out_.fields.add(field);
        }
        declared.key = none;
        declared.type = out_.types.add({code::structure, 0, 0, id});
        out_.structs.add(declared);
        if (!fault_) join_family(id);
    }

    void join_family(u32 id) {
        struct_entry& declared = out_.structs[id];
        if (declared.base != none) {
            const struct_entry& base = out_.structs[declared.base];
            need(base.last_id == id - 1, "a subtype does not follow its base");
            declared.inherited_fields = base.inherited_fields + base.fields.count;
        }
        field_total_ += declared.inherited_fields + declared.fields.count;
        need(field_total_ <= limits::fields, "it has too many fields");
        u32 depth = 0;
        for (u32 at = id; at != none && need(++depth <= limits::struct_depth, "structs are nested too deeply");) {
            struct_entry& ancestor = out_.structs[at];
            ancestor.last_id = id;
            for (u32 field = ancestor.fields.first; field < ancestor.fields.end(); ++field)
                note(out_.fields[field].names);
            at = ancestor.base;
        }
        need_noted_names_distinct();
    }

    u32 read_type(u32 depth) {
        const u32 position = below(static_cast<u32>(code::map) + 1);
        type_entry type{static_cast<code>(position)};
        if (type.kind <= code::file) return position;
        if (type.kind < code::array) {
            type.id = below(type.kind == code::enumeration ? out_.enums.size() : struct_count_);
            return out_.types.add(type);
        }
        need(depth < limits::type_depth, "a type is nested too deeply");
        if (type.kind == code::fixed_array) {
            type.length = below(limits::struct_size + 1);
            need(type.length > 0, "a fixed array is empty");
        }
        type.item = read_type(depth + 1);
        if (type.kind == code::map) {
            const u32 value = read_type(depth + 1);
            type.item = out_.types.add({code::entry, 0, 0, none, value, type.item});
        } else if (type.kind == code::optional) {
            const code item = out_.types[type.item].kind;
            need(item != code::optional && item != code::boxed && item != code::file && !is_pointer(item),
                 "a type is optional twice");
            if (item == code::structure || item == code::fixed_array) type.kind = code::boxed;
        }
        return out_.types.add(type);
    }

    /// The field at a position among all of a struct's fields, the base's first.
    u32 read_field_of(const struct_entry* declared) noexcept {
        const u32 position = below(declared->inherited_fields + declared->fields.count);
        while (position < declared->inherited_fields) declared = &out_.structs[declared->base];
        return declared->fields.first + position - declared->inherited_fields;
    }

    bool can_be_indexed(const type_entry& type) const noexcept {
        const code kind = type.kind == code::optional ? out_.types[type.item].kind : type.kind;
        return kind <= code::name || kind == code::asset || kind == code::enumeration || kind == code::subtype ||
               is_pointer(kind);
    }

    void read_index(u32 id) {
        index_entry index{below(struct_count_), static_cast<index_kind>(below(3)), false, 0, {}};
        index.field_count = below(limits::index_fields + 1);
        if (!need(index.field_count > 0, "an index has no fitting field")) return;
        const struct_entry& owner = out_.structs[index.owner];
        for (u32 i = 0; i < index.field_count; ++i) {
            index.fields[i] = read_field_of(&owner);
            if (fault_) return;
            need(can_be_indexed(out_.types[out_.fields[index.fields[i]].type]), "an index has no fitting field");
        }
        const code first = out_.types[out_.fields[index.fields[0]].type].kind;
        index.hashed = index.kind != index_kind::index && index.field_count == 1 &&
                       (first == code::string || first == code::asset);
        need(id == 0 || out_.indexes[id - 1].owner <= index.owner, "the indexes are out of order");
        if (index.kind == index_kind::key && need(owner.key == none, "a struct has two keys")) {
            for (u32 heir = index.owner; heir <= owner.last_id; ++heir) out_.structs[heir].key = id;
        }
        out_.indexes.add(index);
    }

    schema_tables& out_;
    u32 struct_count_ = 0;
    u32 field_total_ = 0;
    list<name_entry> noted_;
};

}  // namespace polyglot::detail

#endif
