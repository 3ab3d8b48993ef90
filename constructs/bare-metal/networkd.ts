import { formatCidr } from "../terraform/ip";
import { CNI_INTERFACES, hasFamily, type Link } from "./host-network";
import type { HostFile } from "./host-settings";
import { ini } from "./ini";

const FOLDER = "/etc/systemd/network";

function networkFile(link: Link, vlans: readonly string[]): string {
  const useDns = link.main && link.nameServers.length === 0;
  return ini({
    Match: { Name: link.name },
    Link: { MTUBytes: link.mtu, RequiredForOnline: link.main && hasFamily(link, 4) },
    Network: {
      DHCP: link.dhcp ? "ipv4" : "no",
      IPv6AcceptRA: link.slaac,
      LinkLocalAddressing: hasFamily(link, 6) ? "ipv6" : "no",
      Address: link.addresses.map(formatCidr),
      Gateway: link.gateways,
      DNS: link.nameServers,
      Domains: link.searchDomains,
      VLAN: vlans,
    },
    DHCPv4: link.dhcp
      ? // A lease can carry a default route among its classless routes too.
        { ClientIdentifier: "mac", UseDNS: useDns, UseDomains: link.main, UseGateway: link.main, UseRoutes: link.main }
      : undefined,
    IPv6AcceptRA: link.slaac ? { UseDNS: useDns, UseGateway: link.main, UseRoutePrefix: link.main } : undefined,
  });
}

export function networkdFiles(links: readonly Link[]): HostFile[] {
  const vlansOn = (parent: Link) => links.filter(({ vlan }) => vlan?.parent === parent.name).map(({ name }) => name);
  const unmanaged = { Link: { Unmanaged: true } };
  return [
    ...links.map((link) => ({ path: `${FOLDER}/10-${link.name}.network`, content: networkFile(link, vlansOn(link)) })),
    ...links.flatMap(({ name, vlan }) =>
      vlan
        ? {
            path: `${FOLDER}/10-${name}.netdev`,
            content: ini({ NetDev: { Name: name, Kind: "vlan" }, VLAN: { Id: vlan.id } }),
          }
        : [],
    ),
    // Flatcar's own last file asks for a lease on every other interface, which might take the default route.
    {
      path: `${FOLDER}/90-others.network`,
      content: ini({ Match: { Name: ["en* eth*", ...CNI_INTERFACES] }, ...unmanaged }),
    },
  ];
}
