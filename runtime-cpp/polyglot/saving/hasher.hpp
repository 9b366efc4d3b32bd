// The content hash. Nodes keep their hashes and collections their sums; model/writes.hpp drops them.
#ifndef POLYGLOT_SAVING_HASHER_HPP
#define POLYGLOT_SAVING_HASHER_HPP

#include "binary.hpp"
#include "encoder.hpp"

namespace polyglot::detail {

class hasher : public encoder {
public:
    explicit hasher(const audience& wanted) : encoder(wanted), audience_(wanted) {}

    /// Keeps only the schema's groups, in its order, so that equal audiences share their hashes.
    static audience audience_of(const model::node& at, const std::vector<std::string>& groups) {
        const schema_tables& tables = *at.describe()._tables;
        std::string known = " ";
        for (u32 row = tables.groups.first; row < tables.groups.end(); ++row) {
            bool asked = false;
            for (const std::string& group : groups) asked |= group == tables.names[row].text;
            if (asked) known.append(tables.names[row].text).append(" ");
        }
        return {known};
    }

    result<u64> hash(const model::node& at) {
        if (audience_.has(at) ? refresh(at) : fail("this audience does not have the type")) return u64{kept(at).hash};
        return refusal(at.describe().name);
    }

    // These are for nodes that have been hashed since they last changed.

    u64 hash_of(const model::node& at) const { return kept(at).hash; }
    u64 sum_of(const model::node& at, const field_info& field) const {
        return kept(at).sums[position_of(at, field)].sum;
    }

    std::vector<model::node*> shown(const model::node& at, const field_info& field) const {
        std::vector<model::node*> found;
        children_in(at, field)._each([&](model::node& child) {
            if (audience_.has(child)) found.push_back(&child);
        });
        return found;
    }

private:
    kept_hash& kept(const model::node& at) const {
        if (kept_hash* const found = hash_for(at, *audience_.groups)) return *found;
        kept_hash& added = at._state.hashes.emplace_back();
        added.audience = *audience_.groups;
        added.sums.resize(at.describe().fields.size());
        return added;
    }

    bool refresh(const model::node& at) {
        kept_hash& own = kept(at);
        if (own.fresh) return true;
        document envelope = new_envelope(at.describe()), data{document::form::record};
        for (const field_info& field : at.describe().fields) {
            if (!audience_.has(field)) continue;
            document item;
            kept_sum& total = own.sums[position_of(at, field)];
            if (!(field.holds == holds::value ? value(*field._shape, storage_in(at, field), item)
                                              : add_up(at, field, total)))
                return within(field.name);
            data.add(field.name, field.holds == holds::value ? std::move(item) : document::integer(total.sum));
        }
        envelope.add("data", std::move(data));
        binary_writer writer;
        if (!writer.write(envelope)) return fail("it is nested more than 256 deep");
        own.hash = writer.hash();
        return own.fresh = at._state.hashed = true;
    }

    bool add_up(const model::node& at, const field_info& field, kept_sum& total) {
        const bool is_array = field.holds == holds::child_array;
        for (const model::node* const child : total.stale) total.valid &= !is_array || audience_.has(*child);
        if (!total.valid) {
            total = {true, 0, shown(at, field)};
            total.has_gaps = is_array && total.stale.size() < children_in(at, field).size();
            std::size_t position = 0;
            for (model::node* const child : total.stale) kept(*child).term = 0, kept(*child).position = position++;
        }
        for (; !total.stale.empty(); total.stale.pop_back()) {
            const model::node& child = *total.stale.back();
            if (!audience_.has(child)) continue;
            if (!refresh(child)) return field.holds == holds::child ? false : within(child.key());
            kept_hash& below = kept(child);
            binary_writer term;
            term.little(below.hash, 8);
            const map_key& key = child._state.key;
            term.raw(is_array ? std::to_string(total.has_gaps ? below.position : key.number) : key.text);
            total.sum -= below.term;
            total.sum += below.term = field.holds == holds::child ? below.hash : term.hash();
        }
        return true;
    }

    audience audience_;
};

}  // namespace polyglot::detail

#endif
