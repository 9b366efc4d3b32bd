// Objects to documents.
#ifndef POLYGLOT_SAVING_ENCODER_HPP
#define POLYGLOT_SAVING_ENCODER_HPP

#include "../detail/identity_map.hpp"
#include "../model.hpp"
#include "document.hpp"
#include "spellings.hpp"

namespace polyglot::detail {

/// The groups that something is made for.
struct audience {
    std::optional<std::string> groups;  ///< With a space before and after each. None means everything.

    bool has(std::string_view needed) const {
        for (bool more = true; groups && !needed.empty();) {
            if (groups->find(joined(" ", take_part(needed, ' ', more), " ")) == std::string::npos) return false;
        }
        return true;
    }
    bool has(const field_info& field) const { return !field.transient && has(field.groups); }
    bool has(const model::node& child) const { return has(child.describe().groups); }
};

/// An object as its runtime type.
struct subject {
    const struct_info* type;
    void* object;
};

inline document new_envelope(const struct_info& type) {
    document envelope{document::form::record};
    envelope.add("type", document::of(document::form::symbol, type.name));
    return envelope;
}

/// What holds a field's children: their envelopes go in with `add_child`.
inline document no_children(const field_info& field) {
    using form = document::form;
    return {field.holds == holds::child ? form::null : field.holds == holds::child_array ? form::list : form::map};
}

inline void add_child(document& children, std::string_view key, document envelope) {
    if (children.is_null()) {
        children = std::move(envelope);
    } else {
        children.add(key, std::move(envelope));
    }
}

class encoder : public misfit {
public:
    explicit encoder(audience wanted = {}) : audience_(std::move(wanted)) {}

    /// The object's envelope, with those of all that its pointers reach.
    result<document> save(subject top) {
        number_of(top);
        document whole, others{form::list};
        for (u32 i = 0; i < met_.size(); ++i) {
            if (envelope(met_[i], i ? others.items.emplace_back() : whole)) continue;
            if (i) within(i), within("objects");
            return refusal(top.type->name);
        }
        if (!others.items.empty()) whole.add("objects", std::move(others));
        return whole;
    }

    bool value(const shape& type, const void* from, document& to, u32 room = deepest_document) {
        if (!room) return fail("it is nested more than 256 deep");
        if (is_integer(type.kind)) return to = document::integer(read_integer(type, from), is_signed(type.kind)), true;
        if (is_text(type.kind)) return text(read_text(type, from), to);
        if (is_vector(type.kind))
            return components(from, type.size / 4, type.kind == code::ivec2 || type.kind == code::ivec3, to), true;
        switch (type.kind) {
            case code::boolean: return to = document::of(as<bool>(from)), true;
            case code::float32: return to = document::of(as<float>(from)), true;
            case code::float64: return to = document::of(as<double>(from)), true;
            case code::fixed: return text(as<fixed>(from).to_string(), to);
            case code::bigint: return big(as<owned::bigint>(from), to);
            case code::curve:
                to = {form::list};
                for (const curve_key& key : as<owned::curve>(from)) components(&key, 4, false, to.items.emplace_back());
                return true;
            case code::file: return resource(as<owned::file>(from).get(), to);
            case code::enumeration: return member(type, read_integer(type, from), to);
            case code::structure: return fields(*type.structure, from, to, room);
            case code::subtype: {
                const struct_info* named = &type.structure->_with_id(static_cast<u16>(read_bits(from, 2)));
                while (named->base && !audience_.has(named->groups)) named = named->base;
                return to = document::of(form::symbol, named->name), true;
            }
            case code::pointer:
            case code::non_null_pointer: {
                void* target = nullptr;
                std::memcpy(&target, from, sizeof target);
                to = target ? document::integer(number_of({&type.structure->_actual(target), target})) : document();
                return target || type.kind == code::pointer || fail("a pointer that is never null is null");
            }
            case code::optional:
            case code::boxed: {
                const void* const item = type.ops->next(from, {}).item;
                return item ? value(*type.item, item, to, room) : (to = {}, true);
            }
            default: return container(type, from, to, room);
        }
    }

private:
    using form = document::form;

    u32 number_of(subject target) {
        void*& known = numbers_.at(target.object, target.type->id);
        if (!known) known = reinterpret_cast<void*>(std::uintptr_t{met_.add(target)} + 1);
        return static_cast<u32>(reinterpret_cast<std::uintptr_t>(known) - 1);
    }

    bool envelope(subject one, document& to) {
        to = new_envelope(*one.type);
        document data;
        return fields(*one.type, one.object, data, deepest_document) && (to.add("data", std::move(data)), true);
    }

    bool fields(const struct_info& type, const void* object, document& to, u32 room) {
        to = {form::record};
        to.items.reserve(type.fields.size());
        for (const field_info& field : type.fields) {
            if (!audience_.has(field)) continue;
            document item;
            const void* const from = member_at(object, field);
            const bool fits = field.holds == holds::value ? value(*field._shape, from, item, room - 1)
                                                          : children(as<model::child_field>(from), item);
            if (!fits) return within(field.name);
            to.add(field.name, std::move(item));
        }
        return true;
    }

    bool children(const model::child_field& field, document& to) {
        to = no_children(field.describe());
        for (const model::keyed_child& one : field.list()) {
            document item;
            if (!envelope({&one.child->describe(), object_of(*one.child)}, item))
                return to.is_null() ? false : within(one.child->key());
            add_child(to, one.key, std::move(item));
        }
        return true;
    }

    bool container(const shape& type, const void* from, document& to, u32 room) {
        to = {type.key ? form::map : form::list};
        for (const element one : elements(*type.ops, from)) {
            const map_key key = type.key ? read_key(*type.key, one.key) : map_key();
            if (!is_valid_text(key.text)) return fail("a key is not UTF-8");
            if (type.key && type.key->enumeration && !is_member_value(*type.key, key.number))
                return fail("a key is no value of its enum");
            document item;
            if (!value(*type.item, one.item, item, room - 1)) return type.key ? within(key.text) : within(one.position);
            to.add(key.text, std::move(item));
        }
        return true;
    }

    bool text(std::string_view content, document& to) {
        to = document::of(form::text, content);
        return is_valid_text(content) || fail("the text is not UTF-8");
    }

    bool big(const owned::bigint& number, document& to) {
        const std::string digits = number.to_string();
        return digits.size() - (digits[0] == '-') <= longest_bigint ? text(digits, to)
                                                                    : fail("a saved bigint has at most 4,000 digits");
    }

    static void components(const void* from, u32 count, bool are_integers, document& to) {
        to = {form::list};
        for (u32 i = 0; i < count; ++i) {
            const auto bits = static_cast<u32>(read_bits(bytes_at(from) + 4 * i, 4));
            const auto whole = static_cast<u64>(std::int64_t{static_cast<std::int32_t>(bits)});
            to.items.push_back(are_integers ? document::integer(whole, true)
                                            : document::of(std::bit_cast<float>(bits)));
        }
    }

    bool resource(const owned::resource* from, document& to) {
        to = {from ? form::record : form::null};
        if (!from) return true;
        document path;
        if (!text(from->path, path)) return false;
        to.add("path", std::move(path));
        to.add("data", document::of(form::bytes, {object_at<char>(from->bytes.data()), from->bytes.size()}));
        return true;
    }

    bool member(const shape& type, u64 number, document& to) {
        if (!is_member_value(type, number))
            return fail(joined(decimal(is_signed(type.integer), number), " is no value of its enum"));
        if (!type.enumeration->is_flags) return to = document::of(form::symbol, enum_name(type, number)), true;
        to = {form::list};
        const u64 left = flag_names(
            type, number, [&](std::string_view flag) { to.items.push_back(document::of(form::symbol, flag)); });
        if (left) to.items.push_back(document::integer(left));
        return true;
    }

    audience audience_;
    identity_map numbers_;
    list<subject> met_;
};

}  // namespace polyglot::detail

#endif
