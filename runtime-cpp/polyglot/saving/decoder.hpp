// Documents to values.
#ifndef POLYGLOT_SAVING_DECODER_HPP
#define POLYGLOT_SAVING_DECODER_HPP

#include "encoder.hpp"

namespace polyglot::detail {

class decoder : public misfit {
public:
    /// What pointers may aim at, by number.
    std::vector<subject> targets;

    /// `to` must be new, unless it is a struct that is patched.
    bool value(const shape& type, const document& from, void* to) {
        if (is_integer(type.kind)) return integer(type, from, to);
        if (is_text(type.kind)) return from.is_text() ? (write_text(type, to, from.text), true) : expected("text");
        if (is_vector(type.kind))
            return components(from, type.size / 4, type.kind == code::ivec2 || type.kind == code::ivec3, to);
        switch (type.kind) {
            case code::boolean:
                return from.kind == form::boolean ? (as<bool>(to) = from.bits != 0, true) : expected("a bool");
            case code::float32:
            case code::float64: return real(from, type.kind == code::float32, to);
            case code::fixed:
                return store(parse_saved_fixed(exact_text(from)), to) || expected("a fixed number, as text,");
            case code::bigint:
                return store(parse_bigint(exact_text(from)), to) || expected("an integer of at most 4,000 digits");
            case code::curve:
                if (!from.is_list()) return expected("a list of keys");
                for (const document& key : from.items) {
                    if (!components(key, 4, false, &as<owned::curve>(to).emplace_back())) return false;
                }
                return true;
            case code::file: return from.is_null() || resource(from, as<owned::file>(to));
            case code::enumeration: return member(type, from, to);
            case code::structure: return fields(*type.structure, from, to, false);
            case code::subtype: {
                const struct_info* const named = subtype(from, *type.structure, type.structure->last_id);
                return named && (write_integer(type, to, named->id), true);
            }
            case code::pointer:
            case code::non_null_pointer:
                return (from.is_null() && type.kind == code::pointer) || pointer(*type.structure, from, to);
            case code::optional:
            case code::boxed: return from.is_null() || add(type, from, to, 0, nullptr);
            case code::map: return entries(type, from, to);
            default: return items(type, from, to);
        }
    }

    /// Replaces a field's value, or in a patch changes just the fields present in a struct.
    bool field_value(const field_info& field, const document& from, void* to, bool patch) {
        const shape& type = *field._shape;
        if (patch && type.kind == code::structure) return fields(*type.structure, from, to, true);
        const held_value fresh(*type.ops);
        return value(type, from, fresh.get()) && (type.ops->swap(to, fresh.get()), true);
    }

    bool fields(const struct_info& type, const document& from, void* object, bool patch) {
        std::vector<const document*> found;
        if (!given(type, from, found)) return false;
        for (std::size_t i = 0; i < found.size(); ++i) {
            const field_info& field = type.fields[i];
            const bool fits =
                found[i] ? field_value(field, *found[i], member_at(object, field), patch)
                         : patch || !needs_pointer(*field._shape) || fail("a pointer that is never null is not given");
            if (!fits) return within(field.name);
        }
        return true;
    }

    /// What a record has for each field, or null.
    bool given(const struct_info& type, const document& from, std::vector<const document*>& found) {
        if (!from.is_keyed()) return expected("a record of fields");
        const std::size_t count = type.fields.size();
        found.assign(count, nullptr);
        std::size_t at = 0;  // Fields mostly come in order, so each search starts where the last one ended.
        for (const document& item : from.items) {
            for (std::size_t tried = 0; tried < count; ++tried, at = (at + 1) % count) {
                const field_info& field = type.fields[at];
                if (!is_called(*type._tables, field._names, item.key)) continue;
                if (!field.transient && std::exchange(found[at], &item))
                    return fail(joined(field.name, " is given twice"));
                break;
            }
        }
        return true;
    }

    /// An envelope's type, among the structs from `first` to `last`, and its data. `unnamed` stands in for an absent
    /// type.
    bool open(const document& from, const struct_info& first, u32 last, const struct_info* unnamed,
              const struct_info*& type, const document*& data) {
        static const document nothing{form::record};
        if (!from.is_keyed()) return expected("a record of type and data");
        const document* const named = from.find("type");
        type = named ? subtype(*named, first, last) : unnamed;
        data = from.find("data");
        if (!data) data = &nothing;
        return type || (!named && fail("the type is not given"));
    }

    bool expected(std::string_view what) { return fail(joined(what, " is expected here")); }

    std::optional<map_key> key(const shape& type, std::string_view text) {
        std::optional<map_key> parsed = parse_key(type, text);
        if (!parsed) fail("this is no key of the map's type"), within(text);
        return parsed;
    }

private:
    using form = document::form;

    template <class T>
    static bool store(std::optional<T> parsed, void* to) {
        return parsed && (as<T>(to) = std::move(*parsed), true);
    }

    static std::string exact_text(const document& from) {
        return from.is_integer() ? decimal(from.kind == form::negative, from.bits) : from.is_text() ? from.text : "";
    }

    static bool needs_pointer(const shape& type) noexcept {
        if (type.kind == code::fixed_array) return needs_pointer(*type.item);
        for (std::size_t i = 0; type.kind == code::structure && i < type.structure->fields.size(); ++i) {
            if (needs_pointer(*type.structure->fields[i]._shape)) return true;
        }
        return type.kind == code::non_null_pointer;
    }

    const struct_info* subtype(const document& from, const struct_info& first, u32 last) {
        if (!from.is_text()) return expected("the name of a type"), nullptr;
        for (u32 id = first.id; id <= last; ++id) {
            if (is_called(*first._tables, first._with_id(id)._names, from.text)) return &first._with_id(id);
        }
        return fail(joined("'", from.text.substr(0, 80), "' is no type that may stand here")), nullptr;
    }

    bool integer(const shape& type, const document& from, void* to) {
        document whole{from.kind, from.bits};
        if (const double number = from.is_float() ? from.number() : 0.5; number >= -0x1p63 && number < 0x1p64) {
            const auto rounded = number < 0
                                     ? document::integer(static_cast<u64>(static_cast<std::int64_t>(number)), true)
                                     : document::integer(static_cast<u64>(number));
            if (rounded.number() == number) whole = rounded;
        }
        if (!whole.is_integer() || !fits(type, whole.kind == form::negative, whole.bits))
            return expected("an integer that fits the field");
        return write_integer(type, to, whole.bits), true;
    }

    bool real(const document& from, bool is_single, void* to) {
        using limits_of = std::numeric_limits<double>;
        double number = 0;
        if (from.is_integer() || from.is_float()) {
            number = from.number();
        } else if (from.is_text() && (from.text == "nan" || from.text == "inf" || from.text == "-inf")) {
            number = from.text == "nan"   ? limits_of::quiet_NaN()
                     : from.text == "inf" ? limits_of::infinity()
                                          : -limits_of::infinity();
        } else {
            return expected("a number");
        }
        if (!is_single) return as<double>(to) = number, true;
        const double size = number < 0 ? -number : number;
        if (size >= 0x1.ffffffp127 && size != limits_of::infinity()) return fail("the number is too large for an f32");
        const auto single = static_cast<float>(number);
        return std::memcpy(to, &single, sizeof single), true;
    }

    bool components(const document& from, u32 count, bool are_integers, void* to) {
        if (!from.is_list() || from.items.size() != count)
            return expected(joined("a list of ", std::to_string(count), " numbers"));
        const shape whole{code::int32, code::int32, 4};
        for (u32 i = 0; i < count; ++i) {
            void* const component = static_cast<u8*>(to) + 4 * i;
            if (!(are_integers ? integer(whole, from.items[i], component) : real(from.items[i], true, component)))
                return within(i);
        }
        return true;
    }

    bool resource(const document& from, owned::file& to) {
        const document *path = from.find("path"), *data = from.find("data");
        if (!path || !path->is_text() || !data || !(data->is_text() || data->kind == form::bytes))
            return expected("a record of path and data");
        owned::resource content{path->text, {}};
        if (data->kind == form::bytes) {
            content.bytes.assign(bytes_at(data->text.data()), bytes_at(data->text.data()) + data->text.size());
        } else if (!from_base64(data->text, content.bytes)) {
            return fail("a file's data is not base64");
        }
        return to = std::move(content), true;
    }

    bool member(const shape& type, const document& from, void* to) {
        const bool is_flags = type.enumeration->is_flags;
        if (is_flags && !from.is_list()) return expected("a list of flags");
        u64 bits = 0;
        for (const document& part : is_flags ? std::span(from.items) : std::span(&from, 1)) {
            const std::optional<u64> one = part.is_text() ? member_called(type, part.text) : std::nullopt;
            if (!one && !(is_flags && part.kind == form::natural && !(part.bits & ~type.enumeration->mask))) {
                return part.is_text() ? fail(joined("the enum has no member '", part.text.substr(0, 80), "'"))
                                      : expected("a member's name");
            }
            bits |= one.value_or(part.bits);
        }
        return write_integer(type, to, bits), true;
    }

    bool pointer(const struct_info& wanted, const document& from, void* to) {
        if (from.kind != form::natural || from.bits >= targets.size()) return expected("the number of a saved object");
        const subject& target = targets[static_cast<std::size_t>(from.bits)];
        if (!target.type->is_a(wanted))
            return fail(joined("object ", std::to_string(from.bits), " is no ", wanted.name));
        return std::memcpy(to, &target.object, sizeof target.object), true;
    }

    bool add(const shape& type, const document& from, void* to, std::size_t position, void* stored) {
        const held_value item(*type.item->ops);
        return value(*type.item, from, item.get()) &&
               (type.ops->add(to, position, stored, item.get()) || fail("two keys mean the same"));
    }

    bool items(const shape& type, const document& from, void* to) {
        if (!from.is_list()) return expected("a list");
        if (type.kind == code::fixed_array && from.items.size() != type.length)
            return expected(joined("a list of ", std::to_string(type.length)));
        for (std::size_t i = 0; i < from.items.size(); ++i) {
            if (!add(type, from.items[i], to, i, nullptr)) return within(i);
        }
        return true;
    }

    bool entries(const shape& type, const document& from, void* to) {
        if (!from.is_keyed()) return expected("a map");
        for (const document& item : from.items) {
            const std::optional<map_key> parsed = key(*type.key, item.key);
            if (!parsed) return false;
            if (!add(type, item, to, 0, stored_key(*type.key, *parsed).get())) return within(item.key);
        }
        return true;
    }
};

}  // namespace polyglot::detail

#endif
