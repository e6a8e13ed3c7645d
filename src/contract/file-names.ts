/** The names that a search takes for contracts: `contract.yaml`, `billing.contract.json`. */
export const CONTRACT_NAME = /(?:^|[\\/.])contract\.(?:ya?ml|json)$/i;

export const DATA_FILE = /\.(?:ya?ml|json)$/i;
