// What a replicator has sent, and the delta from that to a tree as it is.
#ifndef POLYGLOT_SAVING_SENT_HPP
#define POLYGLOT_SAVING_SENT_HPP

#include "hasher.hpp"

namespace polyglot::detail {

/// A node as it was sent.
struct sent_node {
    struct field_state {
        const field_info* field;
        document value{};  ///< For children, their sum.
        std::vector<sent_node> children{};
    };

    model::ref<> source;
    map_key key{};
    u64 hash = 0;
    std::vector<field_state> fields{};

    /// Adds `type` and `data` to the record.
    document envelope(document record) const {
        record.add("type", document::of(document::form::symbol, source->describe().name));
        document data{document::form::record};
        for (const field_state& one : fields) {
            document item = one.field->holds == holds::value ? one.value : no_children(*one.field);
            for (const sent_node& child : one.children)
                add_child(item, child.key.text, child.envelope({document::form::record}));
            data.add(one.field->name, std::move(item));
        }
        record.add("data", std::move(data));
        return record;
    }
};

inline document record_of(std::string_view key, document item) {
    document record{document::form::record};
    record.add(key, std::move(item));
    return record;
}

/// It is given only trees that it has just hashed, so every value is known to have a document.
class differ : public hasher {
public:
    explicit differ(const audience& wanted) : hasher(wanted), audience_(wanted) {}

    sent_node note(model::node& at) {
        sent_node sent{&at, at._state.key, hash_of(at)};
        for (const field_info& field : at.describe().fields) {
            if (!audience_.has(field)) continue;
            sent.fields.push_back({&field, document_of(at, field)});
            if (field.holds == holds::value) continue;
            for (model::node* const child : shown(at, field)) sent.fields.back().children.push_back(note(*child));
        }
        return sent;
    }

    /// Brings `sent` up to date, and returns the data of the patch that does the same.
    document update(sent_node& sent) {
        const model::node& at = *sent.source;
        document data{document::form::record};
        sent.key = at._state.key;
        if (std::exchange(sent.hash, hash_of(at)) == hash_of(at)) return data;
        for (sent_node::field_state& one : sent.fields) {
            const field_info& field = *one.field;
            document now = document_of(at, field);
            if (now.same_as(one.value)) continue;
            one.value = now;
            if (field.holds != holds::value)
                now = field.holds == holds::child_array ? update_array(at, one) : update_keyed(at, one);
            data.add(field.name, std::move(now));
        }
        return data;
    }

private:
    document document_of(const model::node& at, const field_info& field) {
        if (field.holds != holds::value) return document::integer(sum_of(at, field));
        document made;
        value(*field._shape, storage_in(at, field), made);
        return made;
    }

    document add_new(model::node& child, std::vector<sent_node>& children) {
        return children.emplace_back(note(child)).envelope(record_of("new", document::of(true)));
    }

    /// A map, or a single child. Both lists are in key order, so one pass merges them.
    document update_keyed(const model::node& at, sent_node::field_state& state) {
        std::vector<sent_node> before = std::exchange(state.children, {});
        const shape* const keys = state.field->_shape->key;
        const auto order = [&](const map_key& key) { return keys ? order_of(*keys, key) : std::string(); };
        document listed = no_children(*state.field);
        auto old = before.begin();
        for (model::node* const child : shown(at, *state.field)) {
            const map_key& key = child->_state.key;
            const std::string place = order(key);
            for (; old != before.end() && order(old->key) < place; ++old) add_child(listed, old->key.text, {});
            sent_node* const sent = old != before.end() && order(old->key) == place ? &*old++ : nullptr;
            if (!sent || sent->source != child) {
                add_child(listed, key.text, add_new(*child, state.children));
                continue;
            }
            if (sent->hash != hash_of(*child) || sent->key.text != key.text)
                add_child(listed, key.text, record_of("data", update(*sent)));
            state.children.push_back(std::move(*sent));
        }
        for (; old != before.end(); ++old) add_child(listed, old->key.text, {});
        return listed;
    }

    document update_array(const model::node& at, sent_node::field_state& state) {
        std::vector<sent_node> before = std::exchange(state.children, {});
        identity_map places;
        for (sent_node& sent : before) places.at(sent.source.get(), 0) = &sent;
        document listed{document::form::list};
        for (model::node* const child : shown(at, *state.field)) {
            auto* const sent = static_cast<sent_node*>(places.at(child, 0));
            if (!sent) {
                listed.items.push_back(add_new(*child, state.children));
                continue;
            }
            const document index = document::integer(static_cast<u64>(sent - before.data()));
            document* const run =
                !listed.items.empty() && listed.items.back().is_list() ? &listed.items.back() : nullptr;
            if (sent->hash != hash_of(*child)) {
                listed.items.emplace_back(record_of("from", index)).add("data", update(*sent));
            } else if (run && run->items[0].bits + run->items[1].bits == index.bits) {
                ++run->items[1].bits;
            } else {
                listed.items.push_back({document::form::list, 0, {}, {index, document::integer(1)}});
            }
            state.children.push_back(std::move(*sent));
        }
        return listed;
    }

    audience audience_;
};

}  // namespace polyglot::detail

#endif
