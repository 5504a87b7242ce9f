import type { RepositoryInfo } from "../../backend";

/** Where a new run would start: the repository last looked at, but never a rehearsal's scratch one. */
export function preferredRepository(repositories: RepositoryInfo[], root: string | null): RepositoryInfo | undefined {
  const real = repositories.filter(({ rehearsal }) => !rehearsal);
  return real.find((repository) => repository.root === root) ?? real[0];
}
