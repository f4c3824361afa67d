// What suggests that a type holds data, where the catalogue says nothing. It only ranks, and never guards.

const TELLING_NAME =
  /(Account|Archive|Backup|Bucket|Catalog|Cluster|Collection|Database|Dataset|Db|Disk|File[sS]ystem|Index|Instance|Keyspace|Ledger|Namespace|Project|Queue|Realm|Registry|Repo|Repository|Schema|Secret|Server|Share|Snapshot|[sS]tore|Stream|Table|Tenant|Topic|Vault|Volume|Workspace|Zone)(V\d)?$/;

const TELLING_PROPERTY =
  /(delet|terminat).*protect|^force(Destroy|Delete)|final(Snapshot|Backup)|backup|retention|pointInTime|(storage|disk|volume)(Size|Capacity)/i;

/** The words "its name" if that is telling, and the names of the properties that are. */
export function signsOfData(type: string, properties: readonly string[]): string[] {
  return [...(TELLING_NAME.test(type) ? ["its name"] : []), ...properties.filter((one) => TELLING_PROPERTY.test(one))];
}
