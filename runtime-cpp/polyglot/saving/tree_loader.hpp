// Documents to nodes. Nothing here changes a node that the program has: it makes new ones, and plans.
#ifndef POLYGLOT_SAVING_TREE_LOADER_HPP
#define POLYGLOT_SAVING_TREE_LOADER_HPP

#include "decoder.hpp"

namespace polyglot::detail {

class tree_loader : public decoder {
public:
    /// A new tree. `guide` is the node that it is loaded over, if any: its children lend their types to untyped
    /// envelopes.
    model::ref<> build(const struct_info& type, const document& data, const model::node* guide = nullptr,
                       u32 depth = 1) {
        model::ref<> made = make_node(type, true);
        return fill(*made, data, guide, depth) ? made : nullptr;
    }

    /// Plans a load that is no patch.
    bool whole(plan& changes, const document& data) {
        const model::ref<> source = build(changes.target().describe(), data, &changes.target());
        return source && passes(changes.merge(*source, false));
    }

    bool patch(plan& changes, const document& data) {
        const model::node& target = changes.target();
        return for_given(target, data, [&](const field_info& field, const document& from) {
            if (field.holds == holds::value) {
                held_value changed(*field._shape->ops, storage_in(target, field));
                if (!field_value(field, from, changed.get(), true) ||
                    !passes(check_value(target, field, changed.get())))
                    return false;
                return changes.set(field, std::move(changed)), true;
            }
            plan::step& change = changes.edit(field);
            const bool fits = field.holds == holds::child_array ? patch_array(change, from) : patch_keyed(change, from);
            return fits && passes(change.children->check());
        });
    }

private:
    using form = document::form;

    struct slot {
        map_key key;
        const document* envelope;
    };

    /// By `order_of` their keys.
    using slots = std::map<std::string, slot>;

    bool passes(const status& checked) { return checked || fail(checked.error().message); }

    template <class F>
    bool for_given(const model::node& target, const document& data, F load_field) {
        std::vector<const document*> found;
        if (!given(target.describe(), data, found)) return false;
        for (std::size_t i = 0; i < found.size(); ++i) {
            const field_info& field = target.describe().fields[i];
            if (found[i] && !load_field(field, *found[i])) return within(field.name);
        }
        return true;
    }

    /// What a document has for each place in a field of children.
    bool slots_of(const field_info& field, const document& from, slots& found) {
        if (field.holds == holds::child) return found.emplace("", slot{{}, &from}), true;
        const shape* const keys = field._shape->key;
        if (keys ? !from.is_keyed() : !from.is_list()) return expected(keys ? "a map" : "a list");
        for (const document& item : from.items) {
            const std::optional<map_key> parsed = keys ? key(*keys, item.key) : map_key{found.size(), {}};
            if (!parsed) return false;
            if (keys && is_text(keys->kind) && !is_plain_key(item.key))
                return fail("a key is made of A-Z, a-z, 0-9, _ and -"), within(item.key);
            if (!found.emplace(keys ? order_of(*keys, *parsed) : order_of(found.size()), slot{*parsed, &item}).second) {
                return fail("two keys mean the same");
            }
        }
        return true;
    }

    bool within_child(const field_info& field, const map_key& place) {
        return field.holds == holds::child
                   ? false
                   : within(field.holds == holds::child_map ? place.text : std::to_string(place.number));
    }

    bool open_child(const field_info& field, const document& from, const model::node* old, const struct_info*& type,
                    const document*& data) {
        const struct_info& declared = child_type(field);
        if (!open(from, declared, declared.last_id, old ? &old->describe() : &declared, type, data)) return false;
        return !field.strict || (old && type == &declared) || fail("a strict child is never replaced");
    }

    bool fill(model::node& made, const document& data, const model::node* guide, u32 depth) {
        if (depth > deepest_path) return fail("a path has at most 64 nodes");
        made._state.in_document = true;
        return for_given(made, data, [&](const field_info& field, const document& from) {
            if (field.holds != holds::value) return fill_children(made, field, from, guide, depth);
            void* const stored = storage_in(made, field);
            touch(made, field);
            return field_value(field, from, stored, false) && passes(check_value(made, field, stored));
        });
    }

    bool fill_children(model::node& made, const field_info& field, const document& from, const model::node* guide,
                       u32 depth) {
        slots found;
        if (!(from.is_null() && field.holds == holds::child && !field.strict) && !slots_of(field, from, found))
            return false;
        child_edit edit(made, field);
        edit.take_all_out();
        for (const auto& entry : found) {
            const auto& [place, envelope] = entry.second;
            model::ref<> child = child_under(edit.children(), place);
            const model::node* const old = guide ? child_under(children_in(*guide, field), place) : child.get();
            const struct_info* type = nullptr;
            const document* data = nullptr;
            if (!open_child(field, *envelope, old, type, data)) return within_child(field, place);
            if (!child || &child->describe() != type) child = make_node(*type, true);
            if (!fill(*child, *data, guide && old && &old->describe() == type ? old : nullptr, depth + 1))
                return within_child(field, place);
            edit.put_in(std::move(child), place);
        }
        return passes(edit.check()) && (edit.apply(), true);
    }

    static bool is_new(const document& envelope) noexcept {
        const document* const mark = envelope.find("new");
        return mark && mark->kind == form::boolean && mark->bits;
    }

    bool patch_child(plan::step& change, const map_key& place, const document& envelope, model::node* old) {
        if (is_new(envelope)) old = nullptr;
        const struct_info* type = nullptr;
        const document* data = nullptr;
        if (!open_child(*change.field, envelope, old, type, data)) return within_child(*change.field, place);
        if (old && &old->describe() == type)
            return patch(change.keep(*old, place, true), *data) || within_child(*change.field, place);
        const model::ref<> child = build(*type, *data);
        return child ? (change.add(child, place), true) : within_child(*change.field, place);
    }

    /// A map, or a single child.
    bool patch_keyed(plan::step& change, const document& from) {
        slots found;
        if (!slots_of(*change.field, from, found)) return false;
        for (const auto& entry : found) {
            const auto& [place, envelope] = entry.second;
            model::node* const old = child_under(change.children->children(), place);
            if (old) change.children->take_out(*old);
            if (!(envelope->is_null() && !change.field->strict) && !patch_child(change, place, *envelope, old))
                return false;
        }
        return true;
    }

    bool patch_array(plan::step& change, const document& from) {
        if (!from.is_list()) return expected("a list");
        const std::vector<model::ref<>>& old = change.children->children()._items;
        const auto lies_within = [&](const document& start, const document& count) {
            const bool are_numbers = start.kind == form::natural && count.kind == form::natural;
            return (are_numbers && start.bits <= old.size() && count.bits <= old.size() - start.bits) ||
                   fail("the patch names a child that the array does not have");
        };
        change.children->take_all_out();
        for (const document& item : from.items) {
            const map_key place{change.visited.size(), {}};
            if (item.is_list()) {
                if (item.items.size() != 2) return fail("a run of children is two numbers");
                if (!lies_within(item.items[0], item.items[1])) return false;
                for (u64 i = 0; i < item.items[1].bits; ++i)
                    change.keep(*old[static_cast<std::size_t>(item.items[0].bits + i)], {}, false);
            } else {
                const document* const moved = is_new(item) ? nullptr : item.find("from");
                if (moved && !lies_within(*moved, document::integer(1))) return false;
                if (!patch_child(change, place, item,
                                 child_under(change.children->children(), moved ? map_key{moved->bits, {}} : place)))
                    return false;
            }
            // Said early, since each run can name the whole array.
            if (change.kept.size() > old.size()) return fail("a child is used twice");
        }
        return true;
    }
};

}  // namespace polyglot::detail

#endif
