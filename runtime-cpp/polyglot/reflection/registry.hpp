// Builds a schema's `struct_info`s on first use, from its embedded schema and the generated descriptions.
#ifndef POLYGLOT_REFLECTION_REGISTRY_HPP
#define POLYGLOT_REFLECTION_REGISTRY_HPP

#include "../package.hpp"
#include "info.hpp"

namespace polyglot::detail {

template <class T>
concept node_type = std::is_base_of_v<model::node, T>;

/// Where a member keeps its content.
struct member_place {
    const void* address;
    const value_ops* ops;
    const void* property;
};

template <class Property>
inline char property_tag = 0;

/// Nodes live only on the heap, so generated code lets nothing else make or destroy them.
struct node_factory {
    template <class T>
    static constexpr value_ops ops = {[]() -> void* { return new T(); },
                                      [](void* made) { delete static_cast<T*>(made); }, nullptr, nullptr};
};

class registry {
public:
    explicit registry(const schema_tables& tables) : tables_(tables), structs_(tables.structs.size()) {
        for (u32 id = 0; id < tables.structs.size(); ++id) {
            const struct_entry& entry = tables.structs[id];
            struct_info& info = structs_[id];
            info.name = tables.names[entry.names.first].text;
            info.base = entry.base == none ? nullptr : &structs_[entry.base];
            info.id = static_cast<u16>(id), info.last_id = static_cast<u16>(entry.last_id);
            info._tables = &tables, info._names = entry.names;
        }
    }

    const struct_info& operator[](std::size_t id) const noexcept { return structs_[id]; }

    /// Bases come first. An object is taken to lie at the same address as its bases in the schema.
    template <class View>
    static void add(registry& self) {
        using object = typename description<View>::object;
        struct_info& info = self.structs_[description<View>::id];
        if constexpr (node_type<object>) {
            info._ops = &node_factory::ops<object>;
        } else {
            info._ops = &ops_of<object>;
        }
        const held_value sample(*info._ops);
        const object& typed = *static_cast<object*>(sample.get());
        list<member_place> places;
        auto note = [&](const char*, auto member) { places.add(place_of(typed.*member)); };
        description<View>::template fields<object>(note);
        if constexpr (node_type<object>) {
            info.is_model = true;
            info._node_offset = bytes_at(static_cast<const model::node*>(&typed)) - bytes_at(&typed);
        }
        self.add_fields(info, sample.get(), places);
    }

    // Generated code calls these, for a base before its subtypes.

    void mark_struct(u32 id, bool is_root, std::string_view groups) {
        structs_[id].is_root = is_root, structs_[id].groups = groups;
    }

    void mark_field(u32 owner, u32 position, const field_attributes& attributes) {
        for (u32 id = owner; id <= structs_[owner].last_id; ++id) {
            field_info& field = structs_[id].fields[position];
            static_cast<field_attributes&>(field) = attributes;
            if (!attributes.event.empty()) field._changed = attributes.event;
        }
    }

    void mark_link(u32 owner, const link_info& link) {
        for (u32 id = owner; id <= structs_[owner].last_id; ++id) {
            struct_info& info = structs_[id];
            auto at = info.links.begin();
            for (field_info& field : info.fields) {
                const bool linked = at != info.links.end() && at->field == field.name;
                if (field.name == link.field) {
                    field._steers_links = true;
                    *(linked ? at : info.links.insert(at, link)) = link;
                    break;
                }
                at += linked;
            }
        }
    }

private:
    template <class Member>
    static member_place place_of(const Member& member) noexcept {
        if constexpr (requires { member._place(); }) {
            const member_place place = member._place();
            return {place.address, place.ops, &property_tag<Member>};
        } else {
            return {&member, &ops_of<Member>, nullptr};
        }
    }

    void add_fields(struct_info& info, const void* sample, const list<member_place>& places) {
        if (info.base) info.fields = info.base->fields;
        for (u32 i = 0; i < places.size(); ++i) {
            const field_entry& entry = tables_.fields[tables_.structs[info.id].fields.first + i];
            field_info& field = info.fields.emplace_back();
            field.name = tables_.names[entry.names.first].text;
            field.deprecated = entry.deprecated;
            field._changed.append(field.name).append("Changed");
            field._names = entry.names;
            field._shape = shape_of(entry.type, places[i].ops);
            field._offset = bytes_at(places[i].address) - bytes_at(sample);
            field._property = places[i].property;
            field.type = spell(*field._shape, !places[i].ops);
            const code kind = field._shape->kind;
            field._steers_links = kind == code::map || !places[i].ops;
            if (places[i].ops) continue;
            field.holds = kind == code::array ? holds::child_array
                          : kind == code::map ? holds::child_map
                                              : holds::child;
            field.strict = kind == code::non_null_pointer;
        }
    }

    const shape* shape_of(u32 position, const value_ops* ops) {
        const type_entry* entry = &tables_.types[position];
        shape& made = *shapes_.make<shape>();
        made.kind = made.integer = entry->kind;
        made.size = entry->size, made.length = entry->length, made.tables = &tables_, made.ops = ops;
        if (made.kind == code::enumeration) {
            made.enumeration = &tables_.enums[entry->id];
            made.integer = made.enumeration->integer;
        } else if (made.kind >= code::structure && made.kind <= code::non_null_pointer) {
            made.structure = &structs_[entry->id];
        } else if (made.kind >= code::array) {
            if (made.kind == code::map) {
                entry = &tables_.types[entry->item];
                made.key = shape_of(entry->key, ops ? ops->key : nullptr);
            }
            made.item = shape_of(entry->item, ops ? ops->item : nullptr);
        }
        return &made;
    }

    std::string spell(const shape& form, bool is_child) const {
        static constexpr const char* simple[] = {"bool",    "i8",    "i16",   "i32",    "i64",   "u8",     "u16",
                                                 "u32",     "u64",   "f32",   "f64",    "fixed", "string", "name",
                                                 "loctext", "asset", "json",  "vec2",   "vec3",  "vec4",   "ivec2",
                                                 "ivec3",   "quat",  "color", "bigint", "curve", "file"};
        const std::string inner = form.item        ? spell(*form.item, is_child)
                                  : form.structure ? std::string(form.structure->name)
                                                   : "";
        switch (form.kind) {
            case code::enumeration: return std::string(tables_.names[form.enumeration->names.first].text);
            case code::structure: return inner;
            case code::subtype: return "type<" + inner + ">";
            case code::pointer: return is_child ? inner : "ptr " + inner;
            case code::non_null_pointer: return is_child ? inner : "ptr! " + inner;
            case code::array: return inner + "[]";
            case code::fixed_array: return inner + "[" + std::to_string(form.length) + "]";
            case code::optional:
            case code::boxed: return inner + "?";
            case code::map: return "map<" + spell(*form.key, false) + ", " + inner + ">";
            default: return simple[static_cast<u32>(form.kind)];
        }
    }

    const schema_tables& tables_;
    std::vector<struct_info> structs_;
    owned::heap shapes_;
};

/// Generated code specialises this for a schema that has a model.
template <class Schema>
struct model_marks {
    static void apply(registry&) {}
};

/// It is never destroyed, so that a node may outlive `main`.
template <class Schema, class... Views>
const registry& registry_of(type_list<Views...>) {
    static const registry* const built = [] {
        static constexpr void (*adders[])(registry&) = {registry::add<Views>...};
        auto* made = new registry(tables_of<Schema>());
        for (const auto add : adders) add(*made);
        model_marks<Schema>::apply(*made);
        return made;
    }();
    return *built;
}

}  // namespace polyglot::detail

namespace polyglot {

/// Describes a struct, given as its view or its object.
template <class T>
const struct_info& describe() {
    using schema = typename detail::description_of<T>::schema;
    return detail::registry_of<schema>(typename schema::types())[detail::description_of<T>::id];
}

}  // namespace polyglot

#endif
